// T = A'. Each element moved counts as one operation.
// bench: arrays = "A[m][n] T[n][m]"
// bench: flops = "m * n"
#include "kernel.h"

KERNEL void transpose(int m, int n, real A[m][n], real T[n][m]) {
  for (int row = 0; row < m; row++)
    for (int column = 0; column < n; column++)
      T[column][row] = A[row][column];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  transpose(e[0], e[1], p->array[0], p->array[1]);
}
