// The assignment step of k-means.
// bench: extents = "n k d"
// bench: size = "10000x50x32"
// bench: arrays = "label[n]:int32 point[n][d] centre[k][d]"
// bench: flops = "3 * volume"
#include "kernel.h"
#include <math.h>

KERNEL void assign(int n, int k, int d, int *label, const real *point, const real *centre) {
  for (int i = 0; i < n; i++) {
    real least = INFINITY;
    int nearest = 0;
    for (int c = 0; c < k; c++) {
      real distance = 0;
      for (int j = 0; j < d; j++) {
        real gap = point[i * d + j] - centre[c * d + j];
        distance += gap * gap;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    label[i] = nearest;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  assign(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
