// The lower triangle of C += X * Y' + Y * X', in flat arrays.
// bench: arrays = "C[n][n] X[n][k] Y[n][k]"
// bench: flops = "2 * n * n * k"
#include "kernel.h"

KERNEL void rank_2k(long n, long rank, real *C, const real *X, const real *Y) {
  for (long row = 0; row < n; row++)
    for (long column = 0; column <= row; column++)
      for (long r = 0; r < rank; r++)
        C[row * n + column] +=
            X[row * rank + r] * Y[column * rank + r] + Y[row * rank + r] * X[column * rank + r];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  rank_2k(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
