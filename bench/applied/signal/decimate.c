// Filters a signal and keeps every fourth sample.
// bench: extents = "n t"
// bench: steady = "t"
// bench: size = "100000x48"
// bench: arrays = "y[n] x[4*n+t] h[t]"
// bench: flops = "2 * volume"
#include "kernel.h"
#include <stddef.h>

KERNEL void decimate(size_t n, size_t taps, real *y, const real *x, const real *h) {
  for (size_t i = 0; i < n; i++) {
    real sum = 0;
    for (size_t j = 0; j < taps; j++)
      sum += h[j] * x[4 * i + j];
    y[i] = sum;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  decimate(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
