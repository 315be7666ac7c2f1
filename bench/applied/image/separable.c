// A blur along the rows, and then down the columns.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "1000x1000x9"
// bench: arrays = "out[h][w] in[h+r][w+r] rows[h+r][w] taps[r]"
// bench: flops = "4 * volume"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void blur(int h, int w, int r, real out[h][w], real in[h + r][w + r], real rows[h + r][w],
                 real taps[r]) {
  for (int y = 0; y < h + r; y++)
    for (int x = 0; x < w; x++) {
      real sum = 0;
      for (int t = 0; t < r; t++)
        sum += taps[t] * in[y][x + t];
      rows[y][x] = sum;
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      real sum = 0;
      for (int t = 0; t < r; t++)
        sum += taps[t] * rows[y + t][x];
      out[y][x] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  blur(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3]);
}
