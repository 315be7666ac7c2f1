// C[c][b][a] += A[a][d][b] * B[c][d];
// bench: extents = "a b c d"
// bench: arrays = "C[c][b][a] A[a][d][b] B[c][d]"
// bench: size = "312x312x24x312"
#include "kernel.h"

KERNEL void contract(int na, int nb, int nc, int nd,
                     real C[nc][nb][na],
                     real A[na][nd][nb],
                     real B[nc][nd]) {
  for (int c = 0; c < nc; c++)
    for (int b = 0; b < nb; b++)
      for (int a = 0; a < na; a++)
        for (int d = 0; d < nd; d++)
          C[c][b][a] += A[a][d][b] * B[c][d];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  contract(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
