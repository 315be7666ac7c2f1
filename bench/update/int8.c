// A quantised layer: 8-bit operands, both along the sum, and 32-bit results.
// bench: arrays = "C[m][n]:int32 A[m][k]:int8 B[n][k]:int8"
// bench: size = "1400"
#include "kernel.h"
#include <stdint.h>

KERNEL void dense(int m, int n, int depth, int32_t C[m][n], int8_t A[m][depth],
                  int8_t B[n][depth]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int k = 0; k < depth; k++)
        sum += A[i][k] * B[j][k];
      C[i][j] = sum;
    }
}

void run(const struct problem *p) {
  dense(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
