// C = alpha * A * B + beta * C, with each element scaled just before its sum.
// bench: blas = "product.c -DALPHA=alpha -DBETA=beta"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real alpha, real beta, real C[m][n],
                    real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < depth; k++)
        C[i][j] += alpha * A[i][k] * B[k][j];
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->alpha, p->beta, p->array[0], p->array[1], p->array[2]);
}
