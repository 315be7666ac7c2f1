// Induction variables and extents of type size_t.
#include "kernel.h"
#include <stddef.h>

KERNEL void product(size_t m, size_t n, size_t depth, real *C, const real *A, const real *B) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
