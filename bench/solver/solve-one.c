// Solves L * y = b and then U * x = y in place, with L and U in one matrix.
// bench: arrays = "A[n][n]:definite x[n]"
// bench: flops = "2 * n * n"
// bench: size = "4000"
// bench: remarks = ["solver split", "solver split", "rows run side by side"]
// bench: threaded = false
#include "kernel.h"

KERNEL void solve(int n, real A[n][n], real x[n]) {
  for (int row = 0; row < n; row++) {
    real rest = x[row];
    for (int s = 0; s < row; s++)
      rest -= A[row][s] * x[s];
    x[row] = rest / A[row][row];
  }
  for (int row = n - 1; row >= 0; row--) {
    real rest = x[row];
    for (int s = n - 1; s > row; s--)
      rest -= A[row][s] * x[s];
    x[row] = rest / A[row][row];
  }
}

void run(const struct problem *p) {
  solve(p->extent[0], p->array[0], p->array[1]);
}
