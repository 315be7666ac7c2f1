// A causal filter, whose first outputs have fewer terms.
// bench: extents = "n t"
// bench: steady = "t"
// bench: size = "200000x64"
// bench: arrays = "y[n] x[n] h[t]"
// bench: flops = "2 * volume"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void fir(int n, int taps, real *y, const real *x, const real *h) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < taps; j++)
      if (i - j >= 0)
        y[i] += h[j] * x[i - j];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  fir(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
