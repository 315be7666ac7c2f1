// The gradient of a logistic regression.
// bench: size = "20000x100"
// bench: arrays = "gradient[n] X[m][n] label[m] weight[n]"
// bench: flops = "4 * volume"
#include "kernel.h"
#include <tgmath.h>

KERNEL void descend(int m, int n, real *gradient, const real *X, const real *label,
                    const real *weight) {
  for (int i = 0; i < m; i++) {
    real z = 0;
    for (int j = 0; j < n; j++)
      z += weight[j] * X[i * n + j];
    real error = 1 / (1 + exp(-z)) - label[i];
    for (int j = 0; j < n; j++)
      gradient[j] += error * X[i * n + j];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  descend(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3]);
}
