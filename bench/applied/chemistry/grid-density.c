// The electron density at the points of a grid.
// bench: extents = "g n"
// bench: size = "1000x100"
// bench: arrays = "rho[g] phi[g][n] D[n][n]"
// bench: flops = "3 * g * n * n"
#include "kernel.h"

KERNEL void density(int points, int n, real *rho, real phi[points][n], real D[n][n]) {
  for (int g = 0; g < points; g++) {
    rho[g] = 0;
    for (int a = 0; a < n; a++)
      for (int b = 0; b < n; b++)
        rho[g] += D[a][b] * phi[g][a] * phi[g][b];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  density(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
