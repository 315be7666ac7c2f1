// C += A * B', where ' transposes.
// bench: arrays = "C[m][n] A[m][k] B[n][k]"
// bench: blas = "product.c -DTRANSPOSE_B"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[m][n], real A[m][depth], real B[n][depth]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i][j] += A[i][k] * B[j][k];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
