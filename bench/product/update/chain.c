// T = alpha * A * B, then C = T * D + beta * C.
// bench: arrays = "C[m][k] A[m][k] B[k][n] D[n][k] T[m][n]"
// bench: flops = "4 * m * n * k"
// bench: blas = "chain.c"
// bench: remarks = ["packed", "packed"]
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real alpha, real beta, real C[m][depth],
                    real A[m][depth], real B[depth][n], real D[n][depth], real T[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      T[i][j] = 0;
      for (int k = 0; k < depth; k++)
        T[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < depth; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < n; k++)
        C[i][j] += T[i][k] * D[k][j];
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->alpha, p->beta, p->array[0], p->array[1], p->array[2],
          p->array[3], p->array[4]);
}
