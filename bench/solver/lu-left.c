// LU, left-looking: each column takes the updates of all the columns before it.
// bench: flops = "2 * n**3 / 3"
// bench: size = "900"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n]) {
  for (int column = 0; column < n; column++) {
    for (int s = 0; s < column; s++)
      for (int row = s + 1; row < n; row++)
        A[row][column] -= A[row][s] * A[s][column];
    for (int row = column + 1; row < n; row++)
      A[row][column] /= A[column][column];
  }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0]);
}
