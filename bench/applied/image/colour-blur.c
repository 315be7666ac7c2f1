// A box blur of interleaved red, green and blue.
// bench: extents = "h w r"
// bench: steady = "r"
// bench: size = "500x500x5"
// bench: arrays = "out[h][w][3] in[h+r][w+r][3]"
// bench: flops = "3 * h * w * r * r"
#include "kernel.h"

KERNEL void blur(int h, int w, int r, real out[h][w][3], real in[h + r][w + r][3]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++) {
        real sum = 0;
        for (int v = 0; v < r; v++)
          for (int u = 0; u < r; u++)
            sum += in[y + v][x + u][c];
        out[y][x][c] = sum / (r * r);
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  blur(e[0], e[1], e[2], p->array[0], p->array[1]);
}
