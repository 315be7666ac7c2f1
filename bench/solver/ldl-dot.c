// L * D * L' by dot products, with D in a vector.
// bench: arrays = "A[n][n]:definite D[n]"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n], real D[n]) {
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < row; column++) {
      real rest = A[row][column];
      for (int s = 0; s < column; s++)
        rest -= A[row][s] * D[s] * A[column][s];
      A[row][column] = rest / D[column];
    }
    real rest = A[row][row];
    for (int s = 0; s < row; s++)
      rest -= A[row][s] * D[s] * A[row][s];
    D[row] = rest;
  }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0], p->array[1]);
}
