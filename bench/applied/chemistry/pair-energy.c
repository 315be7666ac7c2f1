// The Lennard-Jones energy of each atom, which skips the atom itself.
// bench: extents = "n"
// bench: size = "2000"
// bench: arrays = "energy[n] x[n] y[n] z[n]"
// bench: flops = "15 * n * n"
#include "kernel.h"

KERNEL void energies(int n, real *energy, const real *x, const real *y, const real *z) {
  for (int i = 0; i < n; i++) {
    energy[i] = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      real dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
      real inverse = 1 / (dx * dx + dy * dy + dz * dz + 1);
      real sixth = inverse * inverse * inverse;
      energy[i] += 4 * sixth * (sixth - 1);
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  energies(e[0], p->array[0], p->array[1], p->array[2], p->array[3]);
}
