// A cosine transform of each 8 x 8 block.
// bench: size = "100"
// bench: arrays = "out[8*m][8*n] in[8*m][8*n] basis[8][8]"
// bench: flops = "2048 * volume"
#include "kernel.h"

KERNEL void transform(int m, int n, real out[8 * m][8 * n], real in[8 * m][8 * n],
                      real basis[8][8]) {
  for (int by = 0; by < m; by++)
    for (int bx = 0; bx < n; bx++) {
      real half[8][8];
      for (int y = 0; y < 8; y++)
        for (int u = 0; u < 8; u++) {
          real sum = 0;
          for (int x = 0; x < 8; x++)
            sum += in[8 * by + y][8 * bx + x] * basis[u][x];
          half[y][u] = sum;
        }
      for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) {
          real sum = 0;
          for (int y = 0; y < 8; y++)
            sum += basis[v][y] * half[y][u];
          out[8 * by + v][8 * bx + u] = sum;
        }
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  transform(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
