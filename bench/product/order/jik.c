// C += A * B, with the loops in the order j, i, k.
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      for (int k = 0; k < depth; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
