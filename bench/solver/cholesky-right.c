// Cholesky, right-looking: A = U' * U by updates of the trailing triangle.
// bench: size = "1600"
#include "kernel.h"
#include <tgmath.h>

KERNEL void factor(int n, real A[n][n]) {
  for (int pivot = 0; pivot < n; pivot++) {
    real root = sqrt(A[pivot][pivot]);
    A[pivot][pivot] = root;
    for (int column = pivot + 1; column < n; column++)
      A[pivot][column] /= root;
    for (int row = pivot + 1; row < n; row++)
      for (int column = row; column < n; column++)
        A[row][column] -= A[pivot][row] * A[pivot][column];
  }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0]);
}
