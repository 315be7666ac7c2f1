// Max pooling with a stride of two.
// bench: extents = "c s r"
// bench: steady = "r"
// bench: size = "64x56x3"
// bench: arrays = "out[c][s][s] in[c][2*s+r][2*s+r]"
// bench: flops = "volume * s * r"
#include "kernel.h"
#include <math.h>

KERNEL void pool(int channels, int s, int r, real out[channels][s][s],
                 real in[channels][2 * s + r][2 * s + r]) {
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < s; y++)
      for (int x = 0; x < s; x++) {
        real most = -INFINITY;
        for (int v = 0; v < r; v++)
          for (int u = 0; u < r; u++)
            most = in[c][2 * y + v][2 * x + u] > most ? in[c][2 * y + v][2 * x + u] : most;
        out[c][y][x] = most;
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  pool(e[0], e[1], e[2], p->array[0], p->array[1]);
}
