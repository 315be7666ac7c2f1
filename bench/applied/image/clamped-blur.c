// A blur that repeats the pixels at the border.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "600x600x7"
// bench: arrays = "out[h][w] in[h][w] weight[r][r]"
// bench: flops = "2 * h * w * r * r"
// bench: remarks = ["outer loop moved", "borders split"]
#include "kernel.h"

static int clamp(int x, int size) { return x < 0 ? 0 : x >= size ? size - 1 : x; }

KERNEL void blur(int h, int w, int r, real *out, const real *in, const real *weight) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      real sum = 0;
      for (int v = 0; v < r; v++)
        for (int u = 0; u < r; u++)
          sum += weight[v * r + u] * in[clamp(y + v - r / 2, h) * w + clamp(x + u - r / 2, w)];
      out[y * w + x] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  blur(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
