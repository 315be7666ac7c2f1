// Base pointers and extents in global variables.
#include "kernel.h"

int m, n, depth;
real *C, *A, *B;

void run(const struct problem *p) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

void prepare(const struct problem *p) {
  m = p->m, n = p->n, depth = p->k;
  C = p->array[0], A = p->array[1], B = p->array[2];
}
