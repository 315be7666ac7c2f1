// Views into wider matrices, with leading dimensions of type long.
// bench: arrays = "C[m][n + 8] A[m][k + 8] B[k][n + 8]"
// bench: blas = "product.c -DPADDING=8"
#include "kernel.h"

KERNEL void product(long m, long n, long depth, real *C, long ldc, const real *A, long lda,
                    const real *B, long ldb) {
  for (long i = 0; i < m; i++)
    for (long k = 0; k < depth; k++)
      for (long j = 0; j < n; j++)
        C[i * ldc + j] += A[i * lda + k] * B[k * ldb + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->n + 8, p->array[1], p->k + 8, p->array[2], p->n + 8);
}
