// C[f][e][d][c][b][a] += A[a][g][e][d] * B[c][b][f][g];
// bench: extents = "a b c d e f g"
// bench: arrays = "C[f][e][d][c][b][a] A[a][g][e][d] B[c][b][f][g]"
// bench: size = "24x16x16x24x16x16x24"
#include "kernel.h"

KERNEL void contract(int na, int nb, int nc, int nd, int ne, int nf, int ng,
                     real C[nf][ne][nd][nc][nb][na],
                     real A[na][ng][ne][nd],
                     real B[nc][nb][nf][ng]) {
  for (int f = 0; f < nf; f++)
    for (int e = 0; e < ne; e++)
      for (int d = 0; d < nd; d++)
        for (int c = 0; c < nc; c++)
          for (int b = 0; b < nb; b++)
            for (int a = 0; a < na; a++)
              for (int g = 0; g < ng; g++)
                C[f][e][d][c][b][a] += A[a][g][e][d] * B[c][b][f][g];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  contract(e[0], e[1], e[2], e[3], e[4], e[5], e[6], p->array[0], p->array[1], p->array[2]);
}
