// Template matching on bytes, by the sum of absolute differences.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "500x500x12"
// bench: arrays = "score[h][w]:int32 image[h+r][w+r]:int8 patch[r][r]:int8"
// bench: flops = "2 * h * w * r * r"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"
#include <stdint.h>
#include <stdlib.h>

KERNEL void match(int h, int w, int r, int *score, const uint8_t *image, const uint8_t *patch) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int v = 0; v < r; v++)
        for (int u = 0; u < r; u++)
          sum += abs(image[(y + v) * (w + r) + x + u] - patch[v * r + u]);
      score[y * w + x] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  match(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
