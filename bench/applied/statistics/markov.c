// The forward probabilities of a hidden Markov model.
// bench: extents = "t s"
// bench: size = "400x128"
// bench: arrays = "alpha[t][s]:positive move[s][s]:positive emit[t][s]:positive"
// bench: flops = "2 * t * s * s"
#include "kernel.h"

KERNEL void forward(int steps, int n, real alpha[steps][n], real move[n][n], real emit[steps][n]) {
  for (int t = 1; t < steps; t++) {
    real scale = 0;
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int i = 0; i < n; i++)
        sum += alpha[t - 1][i] * move[i][j];
      alpha[t][j] = sum * emit[t][j];
      scale += alpha[t][j];
    }
    for (int j = 0; j < n; j++)
      alpha[t][j] /= scale;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  forward(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
