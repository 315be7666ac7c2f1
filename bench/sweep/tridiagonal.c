// Implicit diffusion along each row: Thomas's algorithm, with one scratch row.
// bench: arrays = "u[m][n] conductance[m][n]:positive ratio[n]"
// bench: flops = "10 * m * n"
#include "kernel.h"

KERNEL void diffuse(int m, int n, real u[m][n], real conductance[m][n], real ratio[n]) {
  for (int row = 0; row < m; row++) {
    real last_ratio = 0, last = 0;
    for (int x = 0; x < n; x++) {
      real c = conductance[row][x], pivot = 1 + 2 * c - c * last_ratio;
      ratio[x] = last_ratio = c / pivot;
      u[row][x] = last = (u[row][x] + c * last) / pivot;
    }
    for (int x = n - 2; x >= 0; x--)
      u[row][x] += ratio[x] * u[row][x + 1];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  diffuse(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
