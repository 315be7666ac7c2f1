// C[d][c][b][a] += A[a][e] * B[d][c][b][e];
// bench: extents = "a b c d e"
// bench: arrays = "C[d][c][b][a] A[a][e] B[d][c][b][e]"
// bench: size = "72x72x72x72x72"
#include "kernel.h"

KERNEL void contract(int na, int nb, int nc, int nd, int ne,
                     real C[nd][nc][nb][na],
                     real A[na][ne],
                     real B[nd][nc][nb][ne]) {
  for (int d = 0; d < nd; d++)
    for (int c = 0; c < nc; c++)
      for (int b = 0; b < nb; b++)
        for (int a = 0; a < na; a++)
          for (int e = 0; e < ne; e++)
            C[d][c][b][a] += A[a][e] * B[d][c][b][e];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  contract(e[0], e[1], e[2], e[3], e[4], p->array[0], p->array[1], p->array[2]);
}
