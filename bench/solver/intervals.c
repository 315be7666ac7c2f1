// The cheapest way to merge each run of neighbouring piles, shortest runs first.
// bench: arrays = "cost[n][n]:int32 fee[n][n]:int32"
#include "kernel.h"
#include <limits.h>

KERNEL void merge_costs(int n, int cost[n][n], int fee[n][n]) {
  for (int span = 1; span < n; span++)
    for (int first = 0; first + span < n; first++) {
      int last = first + span, best = INT_MAX;
      for (int cut = first; cut < last; cut++) {
        int both = cost[first][cut] + cost[cut + 1][last];
        best = both < best ? both : best;
      }
      cost[first][last] = best + fee[first][last];
    }
}

void run(const struct problem *p) {
  merge_costs(p->extent[0], p->array[0], p->array[1]);
}
