// A convolution with the channels as the last subscript.
// bench: extents = "h w c f r"
// bench: steady = "r"
// bench: size = "40x40x32x48x3"
// bench: arrays = "out[h][w][f] in[h+r][w+r][c] weight[r][r][c][f] bias[f]"
// bench: flops = "2 * volume * r"
#include "kernel.h"

KERNEL void layer(int h, int w, int cs, int fs, int r, real *out, const real *in,
                  const real *weight, const real *bias) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int f = 0; f < fs; f++) {
        real sum = 0;
        for (int v = 0; v < r; v++)
          for (int u = 0; u < r; u++)
            for (int c = 0; c < cs; c++)
              sum += in[((y + v) * (w + r) + x + u) * cs + c] *
                     weight[((v * r + u) * cs + c) * fs + f];
        out[(y * w + x) * fs + f] = sum + bias[f];
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  layer(e[0], e[1], e[2], e[3], e[4], p->array[0], p->array[1], p->array[2], p->array[3]);
}
