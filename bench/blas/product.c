// One product by BLAS. A kernel's `blas` setting defines the macros that say which.
#include "gemm.h"

#ifndef TRANSPOSE_A
#define TRANSPOSE_A 0
#endif
#ifndef TRANSPOSE_B
#define TRANSPOSE_B 0
#endif
#ifndef COLUMN_MAJOR
#define COLUMN_MAJOR 0
#endif
#ifndef PADDING
#define PADDING 0
#endif
#ifndef ALPHA
#define ALPHA 1
#endif
#ifndef BETA
#define BETA 1
#endif

static long get_leading_dimension(long rows, long columns, int transposed) {
  return (transposed != COLUMN_MAJOR ? rows : columns) + PADDING;
}

void run(const struct problem *p) {
  real alpha = p->alpha, beta = p->beta;
  gemm(COLUMN_MAJOR ? CblasColMajor : CblasRowMajor, TRANSPOSE_A ? CblasTrans : CblasNoTrans,
       TRANSPOSE_B ? CblasTrans : CblasNoTrans, p->m, p->n, p->k, ALPHA, p->array[1],
       get_leading_dimension(p->m, p->k, TRANSPOSE_A), p->array[2],
       get_leading_dimension(p->k, p->n, TRANSPOSE_B), BETA, p->array[0],
       get_leading_dimension(p->m, p->n, 0));
}
