// C[d][c][b][a] += A[f][b][e][a] * B[e][c][f][d];
// bench: extents = "a b c d e f"
// bench: arrays = "C[d][c][b][a] A[f][b][e][a] B[e][c][f][d]"
// bench: size = "48x48x48x48x48x48"
#include "kernel.h"

KERNEL void contract(int na, int nb, int nc, int nd, int ne, int nf,
                     real C[nd][nc][nb][na],
                     real A[nf][nb][ne][na],
                     real B[ne][nc][nf][nd]) {
  for (int d = 0; d < nd; d++)
    for (int c = 0; c < nc; c++)
      for (int b = 0; b < nb; b++)
        for (int a = 0; a < na; a++)
          for (int e = 0; e < ne; e++)
            for (int f = 0; f < nf; f++)
              C[d][c][b][a] += A[f][b][e][a] * B[e][c][f][d];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  contract(e[0], e[1], e[2], e[3], e[4], e[5], p->array[0], p->array[1], p->array[2]);
}
