// The potential of point charges at each probe.
// bench: extents = "m n"
// bench: size = "1000x2000"
// bench: arrays = "out[m] probe[m][4] atom[n][4]"
// bench: flops = "10 * volume"
#include "kernel.h"
#include <tgmath.h>

struct charge {
  real x, y, z, q;
};

KERNEL void potential(int m, int n, real *out, const struct charge *at, const struct charge *atom) {
  for (int i = 0; i < m; i++) {
    real sum = 0;
    for (int j = 0; j < n; j++) {
      real dx = at[i].x - atom[j].x, dy = at[i].y - atom[j].y, dz = at[i].z - atom[j].z;
      sum += atom[j].q / sqrt(dx * dx + dy * dy + dz * dz);
    }
    out[i] = sum;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  potential(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
