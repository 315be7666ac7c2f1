// A table of row pointers is modelled as a matrix, unless the nest writes the table.
// RUN: %check-remarks --implicit-check-not=product

#define FOR(i) for (long i = 0; i < n; i++)

void tables(long n, double **C, double **A, double **B) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i) FOR(j) FOR(k) C[i][j] += A[i][k] * B[k][j];
}

void table_changes(long n, double **C, double **A, double **B) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone
  FOR(i) {
    FOR(j) FOR(k) C[i][j] += A[i][k] * B[k][j];
    B[i] = A[i];
  }
}
