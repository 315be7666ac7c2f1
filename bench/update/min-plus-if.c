// The (min, +) product, with a store only where the value improves.
// bench: restore = true
#include "kernel.h"

KERNEL void relax(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        if (A[i][k] + B[k][j] < C[i][j])
          C[i][j] = A[i][k] + B[k][j];
}

void run(const struct problem *p) {
  relax(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
