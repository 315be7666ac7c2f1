// T = alpha * A * B, then C = T * D + beta * C, by BLAS.
#include "gemm.h"

void run(const struct problem *p) {
  real *C = p->array[0], *A = p->array[1], *B = p->array[2], *D = p->array[3], *T = p->array[4];
  long m = p->m, n = p->n, k = p->k;
  gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, p->alpha, A, k, B, n, 0, T, n);
  gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, k, n, 1, T, n, D, k, p->beta, C, k);
}
