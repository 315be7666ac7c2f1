// A batch of matrix products.
// bench: extents = "b m n k"
// bench: steady = "b"
// bench: arrays = "C[b][m][n] A[b][m][k] B[b][k][n]"
// bench: size = "64x160x160x128"
#include "kernel.h"

KERNEL void multiply_all(int count, int m, int n, int depth, real C[count][m][n],
                         real A[count][m][depth], real B[count][depth][n]) {
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < depth; k++)
          C[b][i][j] += A[b][i][k] * B[b][k][j];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  multiply_all(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
