// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// The statement is that of a matrix product but the iteration space is a triangle,
// so the first row of C needs only one row of B while later rows need more.
#include "support/trap.h"

enum { N = 64, MAX_STRIDE = 100 };

__attribute__((noinline)) void lower_times_full(long stride, double C[restrict][stride],
                                                double A[restrict][stride],
                                                double B[restrict][stride]) {
  for (long i = 0; i < N; i++)
    for (long k = 0; k <= i; k++)
      for (long j = 0; j < N; j++)
        C[i][j] += A[i][k] * B[k][j];
}

static double a[N * MAX_STRIDE], b[N * MAX_STRIDE], c[N * MAX_STRIDE];
static volatile long strides[] = {N, N + 1, N + 7, MAX_STRIDE};

int main(void) {
  for (int t = 0; t < 4; t++) {
    long stride = strides[t];
    fill_reals(a, N * stride), fill_reals(b, N * stride), fill_reals(c, N * stride);
    EXPECT_VERSION(OPTIMISED, lower_times_full(stride, (void *)c, (void *)a, (void *)b));
    printf("stride=%ld %016llx\n", stride, hash_reals(c, N * stride));
  }
  return 0;
}
