// The rows shared among threads by the program's own directive.
// bench: openmp = true
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real *C, const real *A, const real *B) {
#pragma omp parallel for
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
