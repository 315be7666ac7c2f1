// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// A small matrix product in a recursive function that needs almost no stack as written;
// cache-sized scratch buffers in every frame exhaust an ordinary stack in a few calls.
#include "support/trap.h"

enum { N = 64, MAX_STRIDE = 70 };

__attribute__((noinline)) void accumulate_products(int depth, long stride,
                                                   double C[restrict][stride],
                                                   double A[restrict][stride],
                                                   double B[restrict][stride]) {
  if (depth > 1)
    accumulate_products(depth - 1, stride, C, B, A);
  for (long i = 0; i < N; i++)
    for (long k = 0; k < N; k++)
      for (long j = 0; j < N; j++)
        C[i][j] += A[i][k] * B[k][j];
}

static double a[N * MAX_STRIDE], b[N * MAX_STRIDE], c[N * MAX_STRIDE];
static volatile int cases[][2] = {{1, N}, {2, MAX_STRIDE}, {3, N}, {16, N + 1}};

int main(void) {
  for (int t = 0; t < 4; t++) {
    int depth = cases[t][0], stride = cases[t][1];
    fill_reals(a, N * stride), fill_reals(b, N * stride), fill_reals(c, N * stride);
    EXPECT_VERSION(OPTIMISED, accumulate_products(depth, stride, (void *)c, (void *)a, (void *)b));
    printf("depth=%d stride=%d %016llx\n", depth, stride, hash_reals(c, N * stride));
    fflush(stdout);
  }
  return 0;
}
