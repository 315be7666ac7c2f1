// As many multiply-adds as a product has, on registers alone. No product can be faster.
#include "kernel.h"

#if defined __AVX512F__
enum { BYTES = 64 };
#elif defined __AVX__
enum { BYTES = 32 };
#else
enum { BYTES = 16 };
#endif
// Enough independent sums to hide the latency.
enum { SUMS = 12, LANES = BYTES / sizeof(real), CHUNKS = 64 };

typedef real vector __attribute__((vector_size(BYTES)));

void run(const struct problem *p) {
  long steps = p->m * p->n * p->k / (SUMS * LANES * CHUNKS);
#pragma omp parallel for schedule(dynamic)
  for (int chunk = 0; chunk < CHUNKS; chunk++) {
    real factor = p->beta, term = p->alpha;
    vector sum[SUMS];
    for (int s = 0; s < SUMS; s++)
      sum[s] = (vector){0} + (real)s;
    for (long step = 0; step < steps; step++)
#pragma unroll
      for (int s = 0; s < SUMS; s++)
        sum[s] = sum[s] * factor + term;
    for (int s = 0; s < SUMS; s++) {
      volatile vector kept = sum[s];
    }
  }
}
