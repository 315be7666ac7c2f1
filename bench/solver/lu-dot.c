// LU by dot products: a row of U, then a column of L.
// bench: flops = "2 * n**3 / 3"
// bench: size = "1100"
#include "kernel.h"

KERNEL void factor(int n, real A[n][n]) {
  for (int step = 0; step < n; step++) {
    for (int column = step; column < n; column++) {
      real dot = 0;
      for (int s = 0; s < step; s++)
        dot += A[step][s] * A[s][column];
      A[step][column] -= dot;
    }
    for (int row = step + 1; row < n; row++) {
      real dot = 0;
      for (int s = 0; s < step; s++)
        dot += A[row][s] * A[s][step];
      A[row][step] = (A[row][step] - dot) / A[step][step];
    }
  }
}

void run(const struct problem *p) {
  factor(p->extent[0], p->array[0]);
}
