// Exponential smoothing down each column and back up, in place.
// bench: arrays = "image[m][n]"
// bench: flops = "6 * m * n"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void smooth_columns(int m, int n, real image[m][n]) {
  const real rate = 0.3;
  for (int column = 0; column < n; column++) {
    real level = 0;
    for (int y = 0; y < m; y++) {
      level += rate * (image[y][column] - level);
      image[y][column] = level;
    }
    for (int y = m - 1; y >= 0; y--) {
      level += rate * (image[y][column] - level);
      image[y][column] = level;
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  smooth_columns(e[0], e[1], p->array[0]);
}
