// The wave equation on a membrane, two steps at a time.
// bench: arrays = "u[m+2][n+2] v[m+2][n+2]"
// bench: flops = "14 * volume"
#include "kernel.h"

KERNEL void vibrate(int m, int n, int pairs, real u[m + 2][n + 2], real v[m + 2][n + 2]) {
  const real c = 0.2, own = 1.2;
  for (int t = 0; t < pairs; t++) {
    for (int y = 1; y <= m; y++)
      for (int x = 1; x <= n; x++)
        v[y][x] = own * u[y][x] - v[y][x] +
                  c * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
    for (int y = 1; y <= m; y++)
      for (int x = 1; x <= n; x++)
        u[y][x] = own * v[y][x] - u[y][x] +
                  c * (v[y - 1][x] + v[y + 1][x] + v[y][x - 1] + v[y][x + 1]);
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  vibrate(e[0], e[1], e[2], p->array[0], p->array[1]);
}
