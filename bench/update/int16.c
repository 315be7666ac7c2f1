// 16-bit operands, added into 32-bit results.
// bench: arrays = "C[m][n]:int32 A[m][k]:int16 B[k][n]:int16"
// bench: size = "1200"
// bench: restore = true
#include "kernel.h"
#include <stdint.h>

KERNEL void product(int m, int n, int depth, int32_t C[m][n], int16_t A[m][depth],
                    int16_t B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
