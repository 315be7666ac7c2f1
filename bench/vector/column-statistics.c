// The mean, the variance and the largest value of each column.
// bench: integers = false
// bench: arrays = "X[m][n] mean[n] variance[n] peak[n]"
// bench: flops = "4 * m * n"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"
#include <math.h>

KERNEL void describe(int m, int n, real X[m][n], real mean[n], real variance[n], real peak[n]) {
  for (int column = 0; column < n; column++) {
    real sum = 0, squares = 0, largest = -INFINITY;
    for (int row = 0; row < m; row++) {
      real x = X[row][column];
      sum += x;
      squares += x * x;
      largest = x > largest ? x : largest;
    }
    real average = sum / m;
    mean[column] = average;
    variance[column] = squares / m - average * average;
    peak[column] = largest;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  describe(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3]);
}
