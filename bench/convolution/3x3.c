// A 3 x 3 window, whose loops LLVM unrolls.
#include "kernel.h"

KERNEL void convolve(int filters, int channels, int h, int w, real out[filters][h][w],
                     real in[channels][h + 2][w + 2], real weight[filters][channels][3][3]) {
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              out[f][y][x] += weight[f][c][dy][dx] * in[c][y + dy][x + dx];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
