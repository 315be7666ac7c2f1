// Solves L * X = B in place, for many right-hand sides.
// bench: extents = "n k"
// bench: arrays = "L[n][n]:definite X[n][k]"
// bench: flops = "n * n * k"
// bench: size = "1100"
#include "kernel.h"

KERNEL void solve(int n, int sides, real L[n][n], real X[n][sides]) {
  for (int row = 0; row < n; row++) {
    for (int s = 0; s < row; s++)
      for (int side = 0; side < sides; side++)
        X[row][side] -= L[row][s] * X[s][side];
    for (int side = 0; side < sides; side++)
      X[row][side] /= L[row][row];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  solve(e[0], e[1], p->array[0], p->array[1]);
}
