// Each distance is computed once, and stored twice.
// bench: extents = "n d"
// bench: size = "800x64"
// bench: arrays = "D[n][n] X[n][d]"
// bench: flops = "3 * n * n * d // 2"
#include "kernel.h"
#include <tgmath.h>

KERNEL void distances(int n, int d, real *D, const real *X) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < d; k++)
        sum += (X[i * d + k] - X[j * d + k]) * (X[i * d + k] - X[j * d + k]);
      D[i * n + j] = D[j * n + i] = sqrt(sum);
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  distances(e[0], e[1], p->array[0], p->array[1]);
}
