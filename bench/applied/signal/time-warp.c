// The cost of the best alignment of two series.
// bench: size = "1500"
// bench: arrays = "cost[m+1][n+1] a[m] b[n]"
// bench: flops = "5 * volume"
#include "kernel.h"
#include <tgmath.h>

KERNEL void warp(int m, int n, real cost[m + 1][n + 1], real *a, real *b) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      cost[i][j] = fabs(a[i - 1] - b[j - 1]) +
                   fmin(cost[i - 1][j - 1], fmin(cost[i - 1][j], cost[i][j - 1]));
}

void run(const struct problem *p) {
  const long *e = p->extent;
  warp(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
