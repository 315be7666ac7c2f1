// Coulomb and exchange terms from a table of two-electron integrals.
// bench: extents = "n"
// bench: size = "48"
// bench: arrays = "F[n][n] D[n][n] g[n][n][n][n]"
// bench: flops = "4 * n**4"
#include "kernel.h"

KERNEL void build_fock(int n, real F[n][n], real D[n][n], real g[n][n][n][n]) {
  for (int p = 0; p < n; p++)
    for (int q = 0; q < n; q++)
      for (int r = 0; r < n; r++)
        for (int s = 0; s < n; s++)
          F[p][q] += D[r][s] * (2 * g[p][q][r][s] - g[p][r][q][s]);
}

void run(const struct problem *p) {
  const long *e = p->extent;
  build_fock(e[0], p->array[0], p->array[1], p->array[2]);
}
