// The brightest byte in each window.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "800x800x5"
// bench: arrays = "out[h][w]:int8 in[h+r][w+r]:int8"
// bench: flops = "h * w * r * r"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"
#include <stdint.h>

KERNEL void dilate(int h, int w, int r, uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      uint8_t most = 0;
      for (int v = 0; v < r; v++)
        for (int u = 0; u < r; u++)
          if (in[(y + v) * (w + r) + x + u] > most)
            most = in[(y + v) * (w + r) + x + u];
      out[y * w + x] = most;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  dilate(e[0], e[1], e[2], p->array[0], p->array[1]);
}
