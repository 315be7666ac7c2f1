// One plane, with a square window whose side is known only at run time.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "1000x1000x7"
// bench: arrays = "out[h][w] in[h+r][w+r] window[r][r]"
// bench: flops = "2 * h * w * r * r"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void filter(int h, int w, int r, real *out, const real *in, const real *window) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      real sum = 0;
      for (int dy = 0; dy < r; dy++)
        for (int dx = 0; dx < r; dx++)
          sum += in[(y + dy) * (w + r) + x + dx] * window[dy * r + dx];
      out[y * w + x] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  filter(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
