// C += S * B, where only the lower triangle of the symmetric S is stored.
// bench: arrays = "C[n][k] S[n][n] B[n][k]"
// bench: flops = "2 * n * n * k"
// bench: size = "700"
#include "kernel.h"

KERNEL void multiply(int n, int width, real C[n][width], real S[n][n], real B[n][width]) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < width; column++) {
      real sum = C[row][column];
      for (int s = 0; s <= row; s++)
        sum += S[row][s] * B[s][column];
      for (int s = row + 1; s < n; s++)
        sum += S[s][row] * B[s][column];
      C[row][column] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  multiply(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
