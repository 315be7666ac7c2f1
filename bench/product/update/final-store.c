// C = alpha * A * B + beta * C, where the sum meets the old C only when it is complete.
// bench: blas = "product.c -DALPHA=alpha -DBETA=beta"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real alpha, real beta, real C[m][n],
                    real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < depth; k++)
        sum += A[i][k] * B[k][j];
      C[i][j] = alpha * sum + beta * C[i][j];
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->alpha, p->beta, p->array[0], p->array[1], p->array[2]);
}
