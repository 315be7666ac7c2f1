// The residual of the normal equations, A' * (A * x - b), in flat arrays.
// bench: arrays = "A[m][n] x[n] b[m] g[n]"
// bench: flops = "4 * m * n"
#include "kernel.h"

KERNEL void gradient(long m, long n, const real *A, const real *x, const real *b, real *g) {
  for (long column = 0; column < n; column++)
    g[column] = 0;
  for (long row = 0; row < m; row++) {
    const real *a = A + row * n;
    real error = -b[row];
    for (long column = 0; column < n; column++)
      error += a[column] * x[column];
    for (long column = 0; column < n; column++)
      g[column] += error * a[column];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  gradient(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3]);
}
