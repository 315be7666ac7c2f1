// The power in each beam, from complex samples kept as two planes.
// bench: extents = "b t a"
// bench: size = "64x2000x48"
// bench: arrays = "power[b][t] wr[b][a] wi[b][a] xr[t][a] xi[t][a]"
// bench: flops = "8 * volume"
#include "kernel.h"

KERNEL void beamform(int beams, int times, int aerials, real *power, const real *wr, const real *wi,
                     const real *xr, const real *xi) {
  for (int b = 0; b < beams; b++)
    for (int t = 0; t < times; t++) {
      real re = 0, im = 0;
      for (int a = 0; a < aerials; a++) {
        int w = b * aerials + a, x = t * aerials + a;
        re += wr[w] * xr[x] - wi[w] * xi[x];
        im += wr[w] * xi[x] + wi[w] * xr[x];
      }
      power[b * times + t] = re * re + im * im;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  beamform(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3], p->array[4]);
}
