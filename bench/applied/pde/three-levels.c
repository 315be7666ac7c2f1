// The wave equation, with three buffers whose pointers rotate.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "1000x1000x40"
// bench: arrays = "a[m][n] b[m][n] c[m][n]"
// bench: flops = "8 * volume"
// bench: restore = true
// bench: remarks = ["stencil tiled"]
#include "kernel.h"

KERNEL void propagate(int m, int n, int steps, real (*past)[n], real (*now)[n], real (*next)[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = now[i][j] - past[i][j] +
                     (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    real(*spare)[n] = past;
    past = now;
    now = next;
    next = spare;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  propagate(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
