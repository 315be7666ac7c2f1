// A batch of images, with the border tested inside the window.
// bench: extents = "b f c s"
// bench: steady = "b"
// bench: size = "2x32x32x48"
// bench: arrays = "out[b][f][s][s] in[b][c][s][s] weight[f][c][3][3]"
// bench: flops = "18 * volume * s"
#include "kernel.h"

KERNEL void convolve(int batch, int filters, int channels, int side,
                     real out[batch][filters][side][side], real in[batch][channels][side][side],
                     real weight[filters][channels][3][3]) {
  for (int b = 0; b < batch; b++)
    for (int f = 0; f < filters; f++)
      for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
          real sum = 0;
          for (int c = 0; c < channels; c++)
            for (int v = 0; v < 3; v++)
              for (int u = 0; u < 3; u++) {
                int row = y + v - 1, column = x + u - 1;
                if (row >= 0 && row < side && column >= 0 && column < side)
                  sum += in[b][c][row][column] * weight[f][c][v][u];
              }
          out[b][f][y][x] = sum;
        }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
