// Induction variables and extents of type unsigned, so that subscripts may wrap.
#include "kernel.h"

KERNEL void product(unsigned m, unsigned n, unsigned depth, real *C, const real *A, const real *B) {
  for (unsigned i = 0; i < m; i++)
    for (unsigned j = 0; j < n; j++)
      for (unsigned k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
