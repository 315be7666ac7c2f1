// Sound on a staggered grid: pressure, two velocities, and a driven left wall.
// bench: arrays = "pressure[m][n] vx[m][n+1] vy[m+1][n] drive[t]"
// bench: flops = "11 * volume"
#include "kernel.h"

KERNEL void propagate(int m, int n, int steps, real pressure[m][n], real vx[m][n + 1],
                      real vy[m + 1][n], real drive[steps]) {
  const real c = 0.45;
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < m; y++) {
      vx[y][0] = drive[t];
      for (int x = 1; x < n; x++)
        vx[y][x] += c * (pressure[y][x - 1] - pressure[y][x]);
    }
    for (int y = 1; y < m; y++)
      for (int x = 0; x < n; x++)
        vy[y][x] += c * (pressure[y - 1][x] - pressure[y][x]);
    for (int y = 0; y < m; y++)
      for (int x = 0; x < n; x++)
        pressure[y][x] += c * (vx[y][x] - vx[y][x + 1] + vy[y][x] - vy[y + 1][x]);
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  propagate(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3]);
}
