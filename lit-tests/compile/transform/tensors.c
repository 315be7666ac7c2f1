// A tensor contraction may have several free indices in each operand.
// RUN: %check-remarks --implicit-check-not=product

#define FOR(i) for (long i = 0; i < n; i++)

void two_sums(long n, double C[n][n][n], double A[n][n][n][n], double B[n][n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(a) FOR(b) FOR(c) FOR(d) FOR(e) C[a][b][c] += A[d][a][e][b] * B[e][d][c];
}

void batch(long n, double C[n][n][n], double A[n][n][n], double B[n][n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(b) FOR(i) FOR(j) FOR(k) C[b][i][j] += A[b][i][k] * B[b][j][k];
}

// No element of A is used twice, so there is nothing to pack.
void no_reuse(long n, double C[n][n], double A[n][n][n], double B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(i) FOR(j) FOR(k) C[i][j] += A[i][j][k] * B[j][k];
}
