// Gauss-Seidel sweeps for Poisson's equation.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: arrays = "u[m+2][n+2] source[m][n]"
// bench: flops = "5 * volume"
// bench: size = "1000x1000x40"
// bench: remarks = ["stencil tiled", "wavefront"]
#include "kernel.h"

KERNEL void relax(int m, int n, int sweeps, real u[m + 2][n + 2], real source[m][n]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int y = 1; y <= m; y++)
      for (int x = 1; x <= n; x++)
        u[y][x] =
            (u[y - 1][x] + u[y][x - 1] + u[y][x + 1] + u[y + 1][x] - source[y - 1][x - 1]) / 4;
}

void run(const struct problem *p) {
  const long *e = p->extent;
  relax(e[0], e[1], e[2], p->array[0], p->array[1]);
}
