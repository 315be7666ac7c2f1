// L * D * L', left-looking, with a scratch row for the products of L and D.
// bench: arrays = "A[n][n]:definite scaled[n]"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n], real scaled[n]) {
  for (int column = 0; column < n; column++) {
    for (int s = 0; s < column; s++)
      scaled[s] = A[column][s] * A[s][s];
    for (int row = column; row < n; row++)
      for (int s = 0; s < column; s++)
        A[row][column] -= A[row][s] * scaled[s];
    for (int row = column + 1; row < n; row++)
      A[row][column] /= A[column][column];
  }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0], p->array[1]);
}
