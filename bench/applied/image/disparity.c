// The cost of each shift between two views, summed over a window.
// bench: extents = "h w d r"
// bench: steady = "d r"
// bench: size = "200x300x24x5"
// bench: arrays = "cost[h][w][d]:int32 left[h+r][w+r]:int8 right[h+r][w+r+d]:int8"
// bench: flops = "3 * h * w * d * r * r"
#include "kernel.h"
#include <stdint.h>
#include <stdlib.h>

KERNEL void compare(int h, int w, int shifts, int r, int32_t *cost, const uint8_t *left,
                    const uint8_t *right) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int d = 0; d < shifts; d++) {
        int sum = 0;
        for (int v = 0; v < r; v++)
          for (int u = 0; u < r; u++)
            sum += abs(left[(y + v) * (w + r) + x + u] -
                       right[(y + v) * (w + r + shifts) + x + u + d]);
        cost[(y * w + x) * shifts + d] = sum;
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  compare(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
