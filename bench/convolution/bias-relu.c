// A layer of a network with channels last: bias, 3 x 3 window, ReLU.
// bench: arrays = "out[h][w][f] in[h+2][w+2][c] weight[3][3][c][f] bias[f]"
#include "kernel.h"

KERNEL void layer(int filters, int channels, int h, int w, real out[h][w][filters],
                  real in[h + 2][w + 2][channels], real weight[3][3][channels][filters],
                  real bias[filters]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int f = 0; f < filters; f++) {
        real sum = bias[f];
        for (int dy = 0; dy < 3; dy++)
          for (int dx = 0; dx < 3; dx++)
            for (int c = 0; c < channels; c++)
              sum += in[y + dy][x + dx][c] * weight[dy][dx][c][f];
        out[y][x][f] = sum > 0 ? sum : 0;
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  layer(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2], p->array[3]);
}
