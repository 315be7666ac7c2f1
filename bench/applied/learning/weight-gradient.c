// The gradient of a convolution's weights.
// bench: extents = "f c s r"
// bench: steady = "r"
// bench: size = "32x32x40x3"
// bench: arrays = "dw[f][c][r][r] dy[f][s][s] x[c][s+r][s+r]"
// bench: flops = "2 * volume * s * r"
#include "kernel.h"

KERNEL void accumulate(int filters, int channels, int s, int r, real dw[filters][channels][r][r],
                       real dy[filters][s][s], real x[channels][s + r][s + r]) {
  for (int f = 0; f < filters; f++)
    for (int c = 0; c < channels; c++)
      for (int v = 0; v < r; v++)
        for (int u = 0; u < r; u++)
          for (int i = 0; i < s; i++)
            for (int j = 0; j < s; j++)
              dw[f][c][v][u] += dy[f][i][j] * x[c][i + v][j + u];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  accumulate(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
