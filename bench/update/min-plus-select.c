// The (min, +) product, with a conditional expression.
// bench: size = "900"
#include "kernel.h"

KERNEL void relax(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) {
        real via = A[i][k] + B[k][j];
        C[i][j] = via < C[i][j] ? via : C[i][j];
      }
}

void run(const struct problem *p) {
  relax(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
