// Seven-point smoothing of a volume, there and back, in flat arrays.
// bench: extents = "d h w t"
// bench: arrays = "a[d][h][w] b[d][h][w]"
// bench: flops = "16 * volume"
// bench: size = "140x140x140x40"
#include "kernel.h"

static inline void pass(long d, long h, long w, real *to, const real *from) {
  const real own = 0.4, other = 0.1;
  for (long z = 1; z < d - 1; z++)
    for (long y = 1; y < h - 1; y++)
      for (long x = 1; x < w - 1; x++) {
        long at = (z * h + y) * w + x;
        to[at] = own * from[at] + other * (from[at - 1] + from[at + 1] + from[at - w] +
                                           from[at + w] + from[at - h * w] + from[at + h * w]);
      }
}

KERNEL void smooth(long d, long h, long w, long pairs, real *a, real *b) {
  for (long t = 0; t < pairs; t++) {
    pass(d, h, w, b, a);
    pass(d, h, w, a, b);
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  smooth(e[0], e[1], e[2], e[3], p->array[0], p->array[1]);
}
