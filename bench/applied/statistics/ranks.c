// The rank of each value, by counting the smaller ones.
// bench: extents = "n"
// bench: size = "4000"
// bench: arrays = "rank[n]:int32 x[n]"
// bench: flops = "2 * n * n"
#include "kernel.h"

KERNEL void ranks(int n, int *rank, const real *x) {
  for (int i = 0; i < n; i++) {
    rank[i] = 0;
    for (int j = 0; j < n; j++)
      if (x[j] < x[i] || (x[j] == x[i] && j < i))
        rank[i]++;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  ranks(e[0], p->array[0], p->array[1]);
}
