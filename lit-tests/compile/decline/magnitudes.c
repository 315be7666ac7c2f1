// A nest is rejected if a generated loop bound or a constant from isl could overflow.
// RUN: %check-remarks

#define FOR(i, n) for (long i = 0; i < (n); i++)

void scale_bound(long n, double C[n][n], double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it is past the limit on the size of generated loop bounds
  FOR(i, n) FOR(j, n * (1L << 30)) FOR(k, n) C[i][j] += A[i][k] * A[k][j];
}

void compound_bounds(long n, double A[n][n]) {
  const long scale = 1L << 60;
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: it is past the limit on the size of constants
  FOR(i, n) FOR(j, i * scale) FOR(k, j * scale) FOR(l, k * scale) A[l][i] += 1;
}
