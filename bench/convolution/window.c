// A window whose size is known at run time only.
// bench: extents = "f c h w r s"
// bench: steady = "r s"
// bench: arrays = "out[f][h][w] in[c][h+r][w+s] weight[f][c][r][s]"
// bench: flops = "2 * volume"
// bench: size = "64x64x112x112x3x3"
#include "kernel.h"

KERNEL void convolve(int filters, int channels, int h, int w, int r, int s, real out[filters][h][w],
                     real in[channels][h + r][w + s], real weight[filters][channels][r][s]) {
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < r; dy++)
            for (int dx = 0; dx < s; dx++)
              out[f][y][x] += weight[f][c][dy][dx] * in[c][y + dy][x + dx];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], e[4], e[5], p->array[0], p->array[1], p->array[2]);
}
