// Softened forces between all pairs of particles.
// bench: extents = "n"
// bench: size = "2000"
// bench: arrays = "force[n][3] at[n][3] charge[n]"
// bench: flops = "20 * n * n"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"
#include <tgmath.h>

KERNEL void forces(int n, real force[n][3], real at[n][3], real charge[n]) {
  for (int i = 0; i < n; i++) {
    real fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; j++) {
      real dx = at[i][0] - at[j][0], dy = at[i][1] - at[j][1], dz = at[i][2] - at[j][2];
      real square = dx * dx + dy * dy + dz * dz + (real)0.01;
      real scale = charge[j] / (square * sqrt(square));
      fx += dx * scale;
      fy += dy * scale;
      fz += dz * scale;
    }
    force[i][0] = fx;
    force[i][1] = fy;
    force[i][2] = fz;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  forces(e[0], p->array[0], p->array[1], p->array[2]);
}
