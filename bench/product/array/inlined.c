// A nest inlined into a larger function, between calls that the compiler cannot see through.
#include "kernel.h"

static inline void multiply(int m, int n, int depth, real *C, const real *A, const real *B) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i * n + j] += A[i * depth + k] * B[k * n + j];
}

static void ignore(const char *stage) {}

void (*volatile log_stage)(const char *stage) = ignore;

void run(const struct problem *p) {
  log_stage("start");
  if (p->m > 0 && p->n > 0)
    multiply(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
  else
    log_stage("empty");
  log_stage("done");
}
