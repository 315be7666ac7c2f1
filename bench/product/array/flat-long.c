// Flat arrays, with subscripts computed in long.
#include "kernel.h"

KERNEL void product(long m, long n, long depth, real *C, const real *A, const real *B) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
