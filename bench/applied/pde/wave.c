// Leapfrog steps of the wave equation, with the time level as a subscript.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "1000x1000x40"
// bench: arrays = "u[2][m][n] speed[m][n]:positive"
// bench: flops = "9 * volume"
// bench: restore = true
// bench: remarks = ["stencil tiled"]
#include "kernel.h"

KERNEL void propagate(int m, int n, int steps, real u[2][m][n], real speed[m][n]) {
  for (int t = 0; t < steps; t++) {
    int now = t % 2, next = 1 - now;
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        real curvature = u[now][i - 1][j] + u[now][i + 1][j] + u[now][i][j - 1] +
                         u[now][i][j + 1] - 4 * u[now][i][j];
        u[next][i][j] = 2 * u[now][i][j] - u[next][i][j] + speed[i][j] / 4 * curvature;
      }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  propagate(e[0], e[1], e[2], p->array[0], p->array[1]);
}
