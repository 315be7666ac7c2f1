// All three loops count down.
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real C[m][n], real A[m][depth], real B[depth][n]) {
  for (int i = m - 1; i >= 0; i--)
    for (int j = n - 1; j >= 0; j--)
      for (int k = depth - 1; k >= 0; k--)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
