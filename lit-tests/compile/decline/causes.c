// Each cause has its own reason, which names the callee, array or limit.
// RUN: %check-remarks

#include <errno.h>

#define FOR(i) for (long i = 0; i < n; i++)

double exp(double), sqrt(double);
void abort(void), *memset(void *, int, unsigned long);
double global[1000][1000];

void call_pointer(long n, double A[n][n], double (*f)(double)) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it calls through a function pointer
  FOR(i) FOR(j) A[j][i] = f(A[j][i]);
}

void run_assembly(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it has inline assembly
  FOR(i) FOR(j) { __asm__ volatile("nop"); A[j][i] += 1; }
}

void read_cycles(long n, long A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the intrinsic `llvm.readcyclecounter` is not modelled
  FOR(i) FOR(j) A[j][i] = __builtin_readcyclecounter();
}

void dispatch_cases(long n, int A[n][n], float *B, double *C, long *D) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the instruction `switch` is not modelled
  FOR(i) FOR(j) switch (A[j][i]) {
    case 1: B[i] += 1; break;
    case 5: C[i] *= 3; break;
    case 9: D[j] -= 2; break;
  }
}

void mix_errno_values(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} errno matters: `exp` and `sqrt` set different values
  FOR(i) FOR(j) A[j][i] = sqrt(exp(A[j][i]) - 2);
}

void read_errno(long n, double A[n][n], int B[n][n]) {
  int *error = &errno;
  __asm__ volatile("" : : "r"(error));
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} errno matters: it also accesses errno
  FOR(i) FOR(j) { A[j][i] = exp(A[j][i]); B[j][i] = *error; }
}

void fill_with_variable(long n, char A[n][n][n], char *B) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the value of a memset is not a constant
  FOR(i) FOR(j) memset(A[j][i], B[j], n);
}

void fill_ragged_rows(long n, char A[n][n][n], long *length) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the length of a `memset` is not affine
  FOR(i) FOR(j) memset(A[j][i], 0, length[j]);
}

void check_data(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a branch to a call that does not return is not affine
  FOR(i) FOR(j) { if (A[j][i] < 0) abort(); A[j][i] += 1; }
}

void double_index(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a loop bound is not affine in the induction variables
  FOR(i) for (long j = 1; j < n; j *= 2) A[j][i] += 1;
}

void gather_global(long n, long *index) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a subscript of `global` is indirect
  FOR(i) FOR(j) global[index[j]][i] += 1;
}

void permute_index(long n, double *A) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a subscript of argument 2 is not affine
  FOR(i) FOR(j) A[i ^ j] += 1;
}

void multiply_indices(long n, double *A) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the accesses to argument 2 have no affine delinearisation
  FOR(i) FOR(j) A[i * j] += 1;
}

void store_row_pointer(long n, double **restrict A, double *B[restrict n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a row pointer of argument 2 is used as a value
  FOR(i) FOR(j) B[j][i] = &A[i][j + 1];
}

void read_rows_conditionally(long n, double **restrict A, double B[restrict n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the row pointers of argument 2 are not safe to load
  FOR(i) { double *row = A[i]; FOR(j) if (B[j][i] > 0) row[j] = 1; }
}

void scale_rows(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} faster: LLVM can vectorise its inner loop
  FOR(i) FOR(j) A[i][j] *= 2;
}

double sum_in_order(long n, double A[n][n]) {
  double sum = 0;
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} faster: none applies to its accesses and dependences
  FOR(i) FOR(j) sum += A[i][j];
  return sum;
}

void multiply_tiny(double C[restrict 3][3], double A[restrict 3][3], double B[restrict 3][3]) {
  // CHECK: :[[@LINE+2]]:3: remark: {{.*}} faster: its trip counts are too small
#pragma nounroll
  for (long i = 0; i < 3; i++)
#pragma nounroll
    for (long j = 0; j < 3; j++)
#pragma nounroll
      for (long k = 0; k < 3; k++)
        C[i][j] += A[i][k] * B[k][j];
}
