// LU, right-looking: Gaussian elimination.
// bench: flops = "2 * n**3 / 3"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n]) {
  for (int pivot = 0; pivot < n; pivot++)
    for (int row = pivot + 1; row < n; row++) {
      real multiplier = A[row][pivot] / A[pivot][pivot];
      A[row][pivot] = multiplier;
      for (int column = pivot + 1; column < n; column++)
        A[row][column] -= multiplier * A[pivot][column];
    }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0]);
}
