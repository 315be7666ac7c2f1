// Two matrix-vector nests are fused if they read the same matrix.
// RUN: %check-remarks --implicit-check-not=fused

#define FOR(i) for (long i = 0; i < n; i++)

void same(long n, double A[n][n], double *x, double *y, double *z) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}passes over a matrix fused
  FOR(i) FOR(j) y[i] += A[i][j] * x[j];
  // The second nest must not be reported as if it had kept its order.
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}passes over a matrix fused
  FOR(i) FOR(j) z[j] += A[i][j] * y[i];
}

void different(long n, double A[n][n], double B[n][n], double *x, double *y, double *z) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(i) FOR(j) y[i] += A[i][j] * x[j];
  FOR(i) FOR(j) z[j] += B[i][j] * y[i];
}

// Each row of the second pass needs all of the first.
void needs_whole_vector(long n, double A[n][n], double *x, double *y, double *z) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(i) FOR(j) y[i] += A[i][j] * x[j];
  FOR(i) FOR(j) z[i] += A[i][j] * y[j];
}
