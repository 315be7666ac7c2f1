// The derivative along each direction of many small cubes.
// bench: extents = "e p"
// bench: steady = "p"
// bench: size = "500x10"
// bench: arrays = "dr[e][p][p][p] ds[e][p][p][p] dt[e][p][p][p] u[e][p][p][p] D[p][p]"
// bench: flops = "6 * e * p**4"
#include "kernel.h"

KERNEL void gradient(int cubes, int p, real dr[cubes][p][p][p], real ds[cubes][p][p][p],
                     real dt[cubes][p][p][p], real u[cubes][p][p][p], real D[p][p]) {
  for (int e = 0; e < cubes; e++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < p; j++)
        for (int i = 0; i < p; i++) {
          real r = 0, s = 0, t = 0;
          for (int l = 0; l < p; l++) {
            r += D[i][l] * u[e][k][j][l];
            s += D[j][l] * u[e][k][l][i];
            t += D[k][l] * u[e][l][j][i];
          }
          dr[e][k][j][i] = r;
          ds[e][k][j][i] = s;
          dt[e][k][j][i] = t;
        }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  gradient(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3], p->array[4]);
}
