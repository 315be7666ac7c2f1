// The full convolution of two sequences, with the overlap as the bounds of the sum.
// bench: extents = "n m"
// bench: size = "20000x300"
// bench: arrays = "y[n+m] x[n] h[m]"
// bench: flops = "2 * volume"
#include "kernel.h"

KERNEL void convolve(int n, int m, real *y, const real *x, const real *h) {
  for (int i = 0; i < n + m - 1; i++) {
    int first = i >= m - 1 ? i - (m - 1) : 0, last = i < n - 1 ? i : n - 1;
    y[i] = 0;
    for (int k = first; k <= last; k++)
      y[i] += x[k] * h[i - k];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
