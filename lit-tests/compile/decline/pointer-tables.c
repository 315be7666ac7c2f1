// Each unsupported use of row pointers or of swapped buffers has its own reason.
// RUN: %check-remarks

#define FOR(i) for (long i = 0; i < n; i++)

void index_rows_by_two_loops(long n, double **restrict A, double B[restrict n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the row pointers of argument 2 are not read with one constant stride
  FOR(i) FOR(j) FOR(k) B[j][i] += A[i * 1000 + j][k];
}

void replace_rows(long n, double **A, double *row) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it writes the row pointers of argument 2
  FOR(i) { FOR(j) A[j][i] += 1; A[i] = row; }
}

void read_initial_buffer(long n, long steps, double *a, double *b) {
  double *initial = a;
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the swapped buffer in argument 3 is also accessed through another pointer
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n; i++)
      b[i] = a[i - 1] + a[i + 1] + initial[i];
    double *previous = a;
    a = b, b = previous;
  }
}

void add_reversed_buffer(long n, long steps, double *a, double *b) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it swaps buffers, but is not a stencil that can be time-tiled
  for (long t = 0; t < steps; t++) {
    FOR(i) b[i] = a[n - i] + a[i];
    double *previous = a;
    a = b, b = previous;
  }
}
