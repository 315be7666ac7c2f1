// The electron density at each point of a grid.
// bench: extents = "g n"
// bench: size = "3000x100"
// bench: arrays = "rho[g] phi[g][n] P[n][n]"
// bench: flops = "3 * g * n * n"
#include "kernel.h"

KERNEL void density(int points, int n, real *rho, const real *phi, const real *P) {
  for (int g = 0; g < points; g++) {
    rho[g] = 0;
    for (int a = 0; a < n; a++) {
      real half = 0;
      for (int b = 0; b < n; b++)
        half += P[a * n + b] * phi[g * n + b];
      rho[g] += half * phi[g * n + a];
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  density(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
