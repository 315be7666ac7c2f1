// Centres and scales each row.
// bench: arrays = "y[m][n] x[m][n] gain[n] bias[n]"
// bench: flops = "8 * volume"
// bench: remarks = ["rows run side by side"]
#include "kernel.h"
#include <tgmath.h>

KERNEL void normalise(int m, int n, real *y, const real *x, const real *gain, const real *bias) {
  for (int r = 0; r < m; r++) {
    real mean = 0, variance = 0;
    for (int i = 0; i < n; i++)
      mean += x[r * n + i];
    mean /= n;
    for (int i = 0; i < n; i++)
      variance += (x[r * n + i] - mean) * (x[r * n + i] - mean);
    real scale = 1 / sqrt(variance / n + (real)1e-5);
    for (int i = 0; i < n; i++)
      y[r * n + i] = (x[r * n + i] - mean) * scale * gain[i] + bias[i];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  normalise(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3]);
}
