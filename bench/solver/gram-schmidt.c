// Makes the columns of V orthonormal, each against those before it. V has n + extra rows.
// bench: extents = "n k"
// bench: arrays = "V[n+k][n] R[n][n]"
// bench: flops = "2 * n * n * (n + k)"
// bench: size = "600x200"
// bench: remarks = ["solver split", "outer loop moved"]
#include "kernel.h"
#include <tgmath.h>

KERNEL void orthonormalise(int n, int extra, real V[n + extra][n], real R[n][n]) {
  int rows = n + extra;
  for (int column = 0; column < n; column++) {
    for (int done = 0; done < column; done++) {
      real overlap = 0;
      for (int row = 0; row < rows; row++)
        overlap += V[row][done] * V[row][column];
      for (int row = 0; row < rows; row++)
        V[row][column] -= overlap * V[row][done];
      R[done][column] = overlap;
    }
    real squares = 0;
    for (int row = 0; row < rows; row++)
      squares += V[row][column] * V[row][column];
    real length = R[column][column] = sqrt(squares);
    for (int row = 0; row < rows; row++)
      V[row][column] /= length;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  orthonormalise(e[0], e[1], p->array[0], p->array[1]);
}
