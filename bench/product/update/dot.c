// C = A * B, through a scalar that starts from zero.
// bench: blas = "product.c -DBETA=0"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < depth; k++)
        sum += A[i][k] * B[k][j];
      C[i][j] = sum;
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
