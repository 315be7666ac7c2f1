// U' * D * U, right-looking, with D left on the diagonal.
// bench: size = "1600"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n]) {
  for (int pivot = 0; pivot < n; pivot++)
    for (int row = pivot + 1; row < n; row++) {
      real multiplier = A[pivot][row] / A[pivot][pivot];
      for (int column = row; column < n; column++)
        A[row][column] -= multiplier * A[pivot][column];
      A[pivot][row] = multiplier;
    }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0]);
}
