// Successive over-relaxation, one colour of the chequerboard at a time.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "1000x1000x20"
// bench: arrays = "u[m][n] f[m][n]"
// bench: flops = "8 * volume"
// bench: restore = true
#include "kernel.h"

KERNEL void relax(int m, int n, int steps, real u[m][n], real f[m][n]) {
  for (int t = 0; t < steps; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < m - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
          u[i][j] += (real)0.3 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] -
                                  4 * u[i][j] - f[i][j]);
}

void run(const struct problem *p) {
  const long *e = p->extent;
  relax(e[0], e[1], e[2], p->array[0], p->array[1]);
}
