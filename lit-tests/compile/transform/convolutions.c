// A multi-channel convolution is a contraction, whether or not LLVM has unrolled its window.
// RUN: %check-remarks --implicit-check-not=product

#define FOR(i, n) for (long i = 0; i < n; i++)

void unrolled(long n, double out[n][n][n], double in[n][n + 2][n + 2], double w[n][n][3][3]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(f, n) FOR(y, n) FOR(x, n) FOR(c, n) FOR(dy, 3) FOR(dx, 3)
    out[f][y][x] += w[f][c][dy][dx] * in[c][y + dy][x + dx];
}

void strided(long n, long r, double out[n][n], double in[n][2 * n + r], double w[n][n][r]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(f, n) FOR(x, n) FOR(c, n) FOR(dx, r) out[f][x] += w[f][c][dx] * in[c][2 * x + dx];
}

// Each filter has an input of its own, so the filters share no operand.
void depthwise(long n, long r, double out[n][n], double in[n][n + r], double w[n][r]) {
  // CHECK: :[[@LINE+1]]:3: remark:
  FOR(f, n) FOR(x, n) FOR(dx, r) out[f][x] += w[f][dx] * in[f][x + dx];
}
