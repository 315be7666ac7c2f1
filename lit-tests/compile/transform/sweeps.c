// Dependent rows run as a wavefront, each skewed by a few iterations from the previous one.
// RUN: %check-remarks --implicit-check-not=wavefront

#define FOR(i, from, to) for (long i = from; i < to; i++)

void repeated(long n, long steps, double u[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}sweep run as a wavefront
  FOR(t, 0, steps) FOR(y, 1, n) FOR(x, 1, n - 1) u[y][x] = (u[y][x - 1] + u[y - 1][x + 1]) / 3;
}

// The first element of each row depends on the last element of the previous row.
void end_to_end(long n, long steps, double u[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(t, 0, steps) FOR(y, 1, n) FOR(x, 1, n - 1) u[y][x] = (u[y][x - 1] + u[y - 1][n - 1 - x]) / 3;
}
