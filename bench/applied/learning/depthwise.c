// A window for each channel, with the channels innermost in memory.
// bench: extents = "h w c r"
// bench: steady = "r"
// bench: size = "56x56x128x5"
// bench: arrays = "out[h][w][c] in[h+r][w+r][c] weight[r][r][c]"
// bench: flops = "2 * volume * r"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void depthwise(int h, int w, int channels, int r, real out[h][w][channels],
                      real in[h + r][w + r][channels], real weight[r][r][channels]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < channels; c++) {
        real sum = 0;
        for (int v = 0; v < r; v++)
          for (int u = 0; u < r; u++)
            sum += in[y + v][x + u][c] * weight[v][u][c];
        out[y][x][c] = sum > 0 ? sum : 0;
      }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  depthwise(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
