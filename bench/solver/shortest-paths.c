// The length of the shortest path between each pair of vertices.
// bench: arrays = "distance[n][n]:int32"
// bench: flops = "2 * n**3"
// bench: size = "800"
#include "kernel.h"

KERNEL void close_paths(int n, int distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++)
        if (distance[from][via] + distance[via][to] < distance[from][to])
          distance[from][to] = distance[from][via] + distance[via][to];
}

void run(const struct problem *p) {
  close_paths(p->extent[0], p->array[0]);
}
