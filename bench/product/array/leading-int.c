// Views into wider matrices, with leading dimensions of type int.
// bench: arrays = "C[m][n + 8] A[m][k + 8] B[k][n + 8]"
// bench: blas = "product.c -DPADDING=8"
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real *C, int ldc, const real *A, int lda,
                    const real *B, int ldb) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i * ldc + j] += A[i * lda + k] * B[k * ldb + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->n + 8, p->array[1], p->k + 8, p->array[2], p->n + 8);
}
