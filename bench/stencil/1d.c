// Diffusion along a rod, in two rows that take turns.
// bench: extents = "n t"
// bench: arrays = "u[2][n+2]"
// bench: flops = "5 * volume"
// bench: size = "1000000x300"
#include "kernel.h"

KERNEL void diffuse(int n, int steps, real u[2][n + 2]) {
  const real rate = 0.2;
  for (int t = 0; t < steps; t++)
    for (int x = 1; x <= n; x++)
      u[(t + 1) % 2][x] =
          u[t % 2][x] + rate * (u[t % 2][x - 1] - 2 * u[t % 2][x] + u[t % 2][x + 1]);
}

void run(const struct problem *p) {
  const long *e = p->extent;
  diffuse(e[0], e[1], p->array[0]);
}
