// A nest that reads its own results is tiled along its pivot loop, which exposes contractions.
// RUN: %check-remarks --implicit-check-not='solver split'

#define FOR(i, from, to) for (long i = from; i < to; i++)

void substitute(long n, long m, double L[n][n], double X[n][m]) {
  // CHECK: :[[@LINE+1]]:3: remark: solver split into blocks{{.*}}; product packed
  FOR(i, 0, n) FOR(k, 0, i) FOR(j, 0, m) X[i][j] -= L[i][k] * X[k][j];
}

// Each row reads the nearest row first, so it cannot start until all the others are complete.
void nearest_first(long n, long m, double L[n][n], double X[n][m]) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(i, 0, n) FOR(k, 0, i) FOR(j, 0, m) X[i][j] -= L[i][i - 1 - k] * X[i - 1 - k][j];
}
