// Diffusion on a torus, with the neighbours found by remainders.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "600x600x20"
// bench: arrays = "u[m][n] next[m][n]"
// bench: flops = "5 * volume"
// bench: restore = true
// bench: remarks = ["borders split"]
#include "kernel.h"

KERNEL void diffuse(int m, int n, int steps, real u[m][n], real next[m][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        next[i][j] = (real)0.25 * (u[(i + m - 1) % m][j] + u[(i + 1) % m][j] +
                                   u[i][(j + n - 1) % n] + u[i][(j + 1) % n]);
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        u[i][j] = next[i][j];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  diffuse(e[0], e[1], e[2], p->array[0], p->array[1]);
}
