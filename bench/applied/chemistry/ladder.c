// The particle-particle ladder of coupled-cluster doubles.
// bench: extents = "o v"
// bench: size = "10x36"
// bench: arrays = "R[o][o][v][v] T[o][o][v][v] g[v][v][v][v]"
// bench: flops = "2 * o**2 * v**4"
#include "kernel.h"

KERNEL void ladder(int o, int v, real R[o][o][v][v], real T[o][o][v][v], real g[v][v][v][v]) {
  for (int i = 0; i < o; i++)
    for (int j = 0; j < o; j++)
      for (int a = 0; a < v; a++)
        for (int b = 0; b < v; b++)
          for (int c = 0; c < v; c++)
            for (int d = 0; d < v; d++)
              R[i][j][a][b] += (real)0.5 * g[a][b][c][d] * T[i][j][c][d];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  ladder(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
