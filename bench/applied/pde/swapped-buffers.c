// Heat flow, with two buffers whose pointers are swapped after each step.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "1200x1200x40"
// bench: arrays = "a[m][n] b[m][n]"
// bench: flops = "5 * volume"
// bench: restore = true
// bench: remarks = ["stencil tiled"]
#include "kernel.h"

KERNEL void diffuse(int m, int n, int steps, real *old, real *new) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        new[i * n + j] = (real)0.2 * (old[i * n + j] + old[(i - 1) * n + j] + old[(i + 1) * n + j] +
                                      old[i * n + j - 1] + old[i * n + j + 1]);
    real *spare = old;
    old = new;
    new = spare;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  diffuse(e[0], e[1], e[2], p->array[0], p->array[1]);
}
