// The upper triangle of C = alpha * A * A' + beta * C.
// bench: arrays = "C[n][n] A[n][k]"
#include "kernel.h"

KERNEL void rank_k(int n, int rank, real alpha, real beta, real C[n][n], real A[n][rank]) {
  for (int row = 0; row < n; row++)
    for (int column = row; column < n; column++) {
      real dot = 0;
      for (int r = 0; r < rank; r++)
        dot += A[row][r] * A[column][r];
      C[row][column] = alpha * dot + beta * C[row][column];
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  rank_k(e[0], e[1], p->alpha, p->beta, p->array[0], p->array[1]);
}
