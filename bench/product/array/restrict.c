// Arrays declared not to overlap, which lets LICM keep C[i][j] in a register.
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[restrict m][n], real A[restrict m][depth],
                    real B[restrict depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
