// A loop whose hint disables vectorisation does not become the vector loop of a micro-kernel.
// RUN: %check-remarks --implicit-check-not='{{product|vector lanes}}'

#define FOR(i) for (long i = 0; i < n; i++)

void columns(long n, double A[n][n], double *sum) {
#pragma clang loop vectorize(disable)
  FOR(j) FOR(i) sum[j] += A[i][j];
  // CHECK: :[[@LINE-1]]:3: remark:
}

// The hint applies only to its own loop.
void other_loop(long n, double A[n][n], double *sum) {
  // CHECK: :[[@LINE+1]]:3: remark: outer loop moved into vector lanes
  FOR(j)
#pragma clang loop vectorize(disable)
    FOR(i) sum[j] += A[i][j];
}

void multiply(long n, double C[n][n], double A[n][n], double B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone
  FOR(i) FOR(k)
#pragma clang loop vectorize(disable)
    FOR(j) C[i][j] += A[i][k] * B[k][j];
}
