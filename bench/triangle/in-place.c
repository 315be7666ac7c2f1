// B = L * B for a lower triangular L, from the last row up.
// bench: arrays = "B[n][k] L[n][n]"
// bench: restore = true
#include "kernel.h"

KERNEL void multiply(int n, int width, real B[n][width], real L[n][n]) {
  for (int row = n - 1; row >= 0; row--)
    for (int column = 0; column < width; column++) {
      real sum = L[row][row] * B[row][column];
      for (int s = 0; s < row; s++)
        sum += L[row][s] * B[s][column];
      B[row][column] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  multiply(e[0], e[1], p->array[0], p->array[1]);
}
