// X = X * T in place, each row by way of one scratch row.
// bench: arrays = "X[k][n] T[n][n] scratch[n]"
// bench: flops = "2 * n * n * k"
// bench: size = "400x6000"
// bench: restore = true
#include "kernel.h"
#include <string.h>

KERNEL void transform(int n, int rows, real X[rows][n], real T[n][n], real scratch[n]) {
  for (int row = 0; row < rows; row++) {
    memset(scratch, 0, n * sizeof(real));
    for (int s = 0; s < n; s++)
      for (int column = 0; column < n; column++)
        scratch[column] += X[row][s] * T[s][column];
    memcpy(X[row], scratch, n * sizeof(real));
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  transform(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
