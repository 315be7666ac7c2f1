// A * x and A' * u, in two nests that share the matrix.
// bench: arrays = "A[m][n] x[n] y[m] u[m] v[n]"
// bench: flops = "4 * m * n"
// bench: remarks = ["rows run side by side", "outer loop moved"]
#include "kernel.h"

KERNEL void apply_both(int m, int n, real A[m][n], real x[n], real y[m], real u[m], real v[n]) {
  for (int row = 0; row < m; row++) {
    real dot = 0;
    for (int column = 0; column < n; column++)
      dot += A[row][column] * x[column];
    y[row] = dot;
  }
  for (int column = 0; column < n; column++) {
    real dot = 0;
    for (int row = 0; row < m; row++)
      dot += A[row][column] * u[row];
    v[column] = dot;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  apply_both(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3], p->array[4]);
}
