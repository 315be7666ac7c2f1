// If the inner loop is a recurrence, a parallel outer loop is vectorised.
// RUN: %check-remarks --implicit-check-not='vector lanes'

#define FOR(i, from, to) for (long i = from; i < to; i++)

void along_rows(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: rows run side by side in vector lanes
  FOR(y, 0, n) FOR(x, 1, n) A[y][x] += 0.5 * A[y][x - 1];
}

void down_columns(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: outer loop moved into vector lanes
  FOR(x, 0, n) FOR(y, 1, n) A[y][x] += 0.5 * A[y - 1][x];
}

// The recurrence is carried from each row into the next.
void one_chain(long n, double A[n][n]) {
  double level = 0;
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: no transformation
  FOR(y, 0, n) FOR(x, 0, n) A[y][x] = level = A[y][x] + 0.5 * level;
}

// LLVM vectorises this without any transformation.
void already_along_lanes(long n, double A[n][n], double *w) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: no transformation
  FOR(y, 0, n) FOR(x, 0, n) A[y][x] *= w[y];
}
