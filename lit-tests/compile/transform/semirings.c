// Any update of one element from a row operand and a column operand is a contraction.
// RUN: %check-remarks --implicit-check-not=product

#define FOR(i) for (long i = 0; i < n; i++)

void min_plus(long n, float C[n][n], float A[n][n], float B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i) FOR(j) FOR(k) if (A[i][k] + B[j][k] < C[i][j]) C[i][j] = A[i][k] + B[j][k];
}

void or_and(long n, unsigned C[n][n], unsigned A[n][n], unsigned B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i) FOR(j) FOR(k) C[i][j] |= A[i][k] & B[j][k];
}

// Each element is updated from its neighbour, so the outputs are not independent.
void from_neighbour(long n, unsigned C[n][n + 1], unsigned A[n][n], unsigned B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(i) FOR(k) FOR(j) C[i][j + 1] = C[i][j] | (A[i][k] & B[j][k]);
}
