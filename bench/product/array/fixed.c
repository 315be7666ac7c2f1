// Extents known at compile time.
// bench: fixed = true
#include "kernel.h"

KERNEL void product(real C[M][N], real A[M][K], real B[K][N]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->array[0], p->array[1], p->array[2]);
}
