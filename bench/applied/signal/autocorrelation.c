// Each lag sums over what is left of the signal.
// bench: extents = "n lags"
// bench: size = "50000x500"
// bench: arrays = "r[lags] x[n]"
// bench: flops = "2 * volume"
#include "kernel.h"

KERNEL void autocorrelate(int n, int lags, real *r, const real *x) {
  for (int lag = 0; lag < lags; lag++) {
    real sum = 0;
    for (int i = lag; i < n; i++)
      sum += x[i] * x[i - lag];
    r[lag] = sum / n;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  autocorrelate(e[0], e[1], p->array[0], p->array[1]);
}
