// A 3 x 3 x 3 window over a volume.
// bench: extents = "f c d h w"
// bench: arrays = "out[f][d][h][w] in[c][d+2][h+2][w+2] weight[f][c][3][3][3]"
// bench: flops = "54 * volume"
// bench: size = "32x32x16x32x32"
#include "kernel.h"

KERNEL void convolve(int filters, int channels, int d, int h, int w, real out[filters][d][h][w],
                     real in[channels][d + 2][h + 2][w + 2],
                     real weight[filters][channels][3][3][3]) {
  for (int f = 0; f < filters; f++)
    for (int z = 0; z < d; z++)
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
          for (int c = 0; c < channels; c++)
            for (int dz = 0; dz < 3; dz++)
              for (int dy = 0; dy < 3; dy++)
                for (int dx = 0; dx < 3; dx++)
                  out[f][z][y][x] += weight[f][c][dz][dy][dx] * in[c][z + dz][y + dy][x + dx];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], e[4], p->array[0], p->array[1], p->array[2]);
}
