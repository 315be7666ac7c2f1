// A stencil is time-tiled if its dependence distances are bounded by constants.
// RUN: %check-remarks --implicit-check-not='stencil tiled'

#define FOR(i, from, to) for (long i = from; i < to; i++)

void neighbours(long n, long steps, double *a, double *b) {
  // CHECK: :[[@LINE+1]]:3: remark: stencil tiled
  FOR(t, 0, steps) {
    FOR(x, 1, n) b[x] = a[x - 1] + a[x + 1];
    FOR(x, 1, n) a[x] = b[x - 1] - b[x + 1];
  }
}

void mirrored(long n, long steps, double *a, double *b) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone
  FOR(t, 0, steps) {
    FOR(x, 1, n) b[x] = a[x - 1] + a[n - x];
    FOR(x, 1, n) a[x] = b[x - 1] - b[x + 1];
  }
}
