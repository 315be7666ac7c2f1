// C += A * B, where A is zero further than `reach` from its diagonal.
// bench: extents = "n k b"
// bench: steady = "b"
// bench: arrays = "C[n][k] A[n][n] B[n][k]"
// bench: flops = "2 * k * (n * n - (n > b) * (n - b) * (n - b - 1))"
// bench: size = "2000x1500x100"
#include "kernel.h"

KERNEL void multiply(int n, int width, int reach, real C[n][width], real A[n][n],
                     real B[n][width]) {
  for (int row = 0; row < n; row++) {
    int first = row > reach ? row - reach : 0;
    int end = row + reach < n ? row + reach + 1 : n;
    for (int s = first; s < end; s++)
      for (int column = 0; column < width; column++)
        C[row][column] += A[row][s] * B[s][column];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  multiply(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
