// A bank of filters over a signal with several channels, in flat arrays.
// bench: extents = "f c w s"
// bench: steady = "s"
// bench: arrays = "out[f][w] in[c][w+s] weight[f][c][s]"
// bench: flops = "2 * volume"
// bench: size = "64x64x8000x9"
#include "kernel.h"

KERNEL void convolve(long filters, long channels, long length, long taps, real *out, const real *in,
                     const real *weight) {
  for (long f = 0; f < filters; f++)
    for (long x = 0; x < length; x++) {
      real sum = 0;
      for (long c = 0; c < channels; c++)
        for (long t = 0; t < taps; t++)
          sum += weight[(f * channels + c) * taps + t] * in[c * (length + taps) + x + t];
      out[f * length + x] = sum;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  convolve(e[0], e[1], e[2], e[3], p->array[0], p->array[1], p->array[2]);
}
