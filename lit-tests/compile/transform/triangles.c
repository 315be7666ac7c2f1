// The domain of a contraction need not be rectangular.
// RUN: %check-remarks --implicit-check-not=product

#define FOR(i, from, to) for (long i = from; i < to; i++)

void triangular_result(long n, double C[n][n], double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i, 0, n) FOR(j, i, n) FOR(k, 0, n) C[i][j] += A[i][k] * A[j][k];
}

void triangular_operand(long n, double C[n][n], double U[n][n], double B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, i, n) C[i][j] += U[i][k] * B[j][k];
}

// The boundary of this domain is not affine.
void hyperbola(long n, double C[n][n], double A[n][n], double B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a loop bound is not affine
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, i * j, n) C[i][j] += A[i][k] * B[j][k];
}
