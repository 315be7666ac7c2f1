// Cholesky by dot products, a row at a time, into a second matrix.
// bench: arrays = "A[n][n]:definite L[n][n]"
#include "kernel.h"
#include <tgmath.h>

KERNEL void factor(int n, real A[n][n], real L[n][n]) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column <= row; column++) {
      real rest = A[row][column];
      for (int s = 0; s < column; s++)
        rest -= L[row][s] * L[column][s];
      L[row][column] = row == column ? sqrt(rest) : rest / L[column][column];
    }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0], p->array[1]);
}
