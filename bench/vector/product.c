// y = alpha * A * x + beta * y.
// bench: arrays = "A[m][n] x[n] y[m]"
#include "kernel.h"

KERNEL void apply(int m, int n, real alpha, real beta, real A[m][n], real x[n], real y[m]) {
  for (int row = 0; row < m; row++) {
    real dot = 0;
    for (int column = 0; column < n; column++)
      dot += A[row][column] * x[column];
    y[row] = alpha * dot + beta * y[row];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  apply(e[0], e[1], p->alpha, p->beta, p->array[0], p->array[1], p->array[2]);
}
