// Each element becomes the sum of those above it and to its left.
// bench: arrays = "table[m+1][n+1] image[m][n]"
// bench: flops = "3 * volume"
#include "kernel.h"

KERNEL void sum_areas(int m, int n, real table[m + 1][n + 1], real image[m][n]) {
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++)
      table[y + 1][x + 1] = image[y][x] + table[y][x + 1] + table[y + 1][x] - table[y][x];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  sum_areas(e[0], e[1], p->array[0], p->array[1]);
}
