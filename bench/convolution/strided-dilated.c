// A 3 x 3 window with a stride of 2 and a dilation of 3.
// bench: arrays = "out[f][h][w] in[c][2*h+5][2*w+5] weight[f][c][3][3]"
#include "kernel.h"

KERNEL void convolve(int filters, int channels, int h, int w, real out[filters][h][w],
                     real in[channels][2 * h + 5][2 * w + 5],
                     real weight[filters][channels][3][3]) {
  for (int f = 0; f < filters; f++)
    for (int c = 0; c < channels; c++)
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              out[f][y][x] += weight[f][c][dy][dx] * in[c][2 * y + 3 * dy][2 * x + 3 * dx];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
