// A second-order recursive filter along each row, forwards and then backwards.
// bench: arrays = "in[m][n] out[m][n]"
// bench: flops = "10 * m * n"
#include "kernel.h"

KERNEL void smooth_rows(int m, int n, real in[m][n], real out[m][n]) {
  const real gain = 0.3, a = 0.9, b = -0.2;
  for (int row = 0; row < m; row++) {
    real last = 0, older = 0;
    for (int x = 0; x < n; x++) {
      real next = gain * in[row][x] + a * last + b * older;
      older = last;
      out[row][x] = last = next;
    }
    last = older = 0;
    for (int x = n - 1; x >= 0; x--) {
      real next = gain * out[row][x] + a * last + b * older;
      older = last;
      out[row][x] = last = next;
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  smooth_rows(e[0], e[1], p->array[0], p->array[1]);
}
