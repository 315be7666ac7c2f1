// The scores of the best paths through a hidden Markov model.
// bench: extents = "t s"
// bench: size = "500x200"
// bench: arrays = "score[t+1][s] move[s][s] emit[t][s]"
// bench: flops = "2 * t * s * s"
#include "kernel.h"
#include <math.h>

KERNEL void viterbi(int steps, int states, real score[steps + 1][states],
                    real move[states][states], real emit[steps][states]) {
  for (int t = 0; t < steps; t++)
    for (int to = 0; to < states; to++) {
      real best = -INFINITY;
      for (int from = 0; from < states; from++) {
        real path = score[t][from] + move[from][to];
        if (path > best)
          best = path;
      }
      score[t + 1][to] = best + emit[t][to];
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  viterbi(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
