// A product of C's complex numbers.
// bench: arrays = "C[m][n][2] A[m][k][2] B[k][n][2]"
// bench: flops = "8 * volume"
// bench: size = "500"
#include "kernel.h"

typedef REAL _Complex number;

KERNEL void product(int m, int n, int depth, number C[m][n], number A[m][depth],
                    number B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
