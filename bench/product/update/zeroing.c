// C = A * B, with each element cleared just before its sum.
// bench: blas = "product.c -DBETA=0"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < depth; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
