// The strength of edges, from two 3x3 differences.
// bench: extents = "h w"
// bench: size = "1000"
// bench: arrays = "out[h][w] in[h][w]"
// bench: flops = "15 * volume"
#include "kernel.h"

KERNEL void edges(int h, int w, real *out, const real *in) {
  static const int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      real gx = 0, gy = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) {
          gx += across[v][u] * in[(y + v - 1) * w + x + u - 1];
          gy += across[u][v] * in[(y + v - 1) * w + x + u - 1];
        }
      out[y * w + x] = gx * gx + gy * gy;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  edges(e[0], e[1], p->array[0], p->array[1]);
}
