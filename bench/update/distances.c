// The squared distance between each point of one set and each of another.
// bench: arrays = "D[m][n] X[m][k] Y[n][k]"
// bench: flops = "3 * volume"
#include "kernel.h"

KERNEL void distances(int m, int n, int dimensions, real D[m][n], real X[m][dimensions],
                      real Y[n][dimensions]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int d = 0; d < dimensions; d++) {
        real gap = X[i][d] - Y[j][d];
        sum += gap * gap;
      }
      D[i][j] = sum;
    }
}

void run(const struct problem *p) {
  distances(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
