// Steps of implicit diffusion, with tridiagonal sweeps along rows and then along columns.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: arrays = "u[m][n] ratio[m][n]:positive"
// bench: flops = "16 * volume"
// bench: size = "1000x1000x15"
// bench: remarks = ["rows run side by side", "outer loop moved"]
#include "kernel.h"

KERNEL void diffuse(int m, int n, int steps, real u[m][n], real ratio[m][n]) {
  const real c = 0.4, centre = 1.8;
  for (int step = 0; step < steps; step++) {
    for (int y = 0; y < m; y++) {
      for (int x = 1; x < n - 1; x++) {
        real pivot = centre - c * ratio[y][x - 1];
        ratio[y][x] = c / pivot;
        u[y][x] = (u[y][x] + c * u[y][x - 1]) / pivot;
      }
      for (int x = n - 2; x > 0; x--)
        u[y][x] += ratio[y][x] * u[y][x + 1];
    }
    for (int x = 0; x < n; x++) {
      for (int y = 1; y < m - 1; y++) {
        real pivot = centre - c * ratio[y - 1][x];
        ratio[y][x] = c / pivot;
        u[y][x] = (u[y][x] + c * u[y - 1][x]) / pivot;
      }
      for (int y = m - 2; y > 0; y--)
        u[y][x] += ratio[y][x] * u[y + 1][x];
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  diffuse(e[0], e[1], e[2], p->array[0], p->array[1]);
}
