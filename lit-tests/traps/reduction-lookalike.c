// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// Updates that look like sums but cannot be reordered: the accumulator may be one of the
// addends, its running value is stored elsewhere, or it is scaled between additions.
#include "support/trap.h"

enum { N = 70 };

__attribute__((noinline)) void into_own_row(unsigned A[restrict N][N], long target, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      A[target][j] += A[i][j];
}

__attribute__((noinline)) void running_total(unsigned A[restrict N][N], unsigned *restrict total,
                                             long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      *total += A[i][j];
      A[i][j] = *total;
    }
}

__attribute__((noinline)) void accumulate_scaled(unsigned A[restrict N][N], unsigned *restrict acc,
                                                 long from, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      acc[0] = 3 * acc[from] + A[i][j];
}

static unsigned a[N * N], acc[2];
static volatile long cases[][2] = {{0, 0}, {0, 1}, {1, 2}, {33, 64}, {69, 40}, {0, N}, {N - 1, N}};

int main(void) {
  for (int t = 0; t < 7; t++) {
    long target = cases[t][0], n = cases[t][1];
    fill_integers(a, N * N);
    EXPECT_VERSION(n > 0 ? OPTIMISED : EITHER, into_own_row((void *)a, target, n));
    printf("own target=%ld n=%ld %016llx\n", target, n, hash_integers(a, N * N));
    fill_integers(a, N * N), fill_integers(acc, 2);
    EXPECT_VERSION(n > 0 ? OPTIMISED : EITHER, running_total((void *)a, acc, n));
    printf("running n=%ld %016llx %u\n", n, hash_integers(a, N * N), acc[0]);
    fill_integers(a, N * N), fill_integers(acc, 2);
    EXPECT_VERSION(n > 0 ? OPTIMISED : EITHER, accumulate_scaled((void *)a, acc, target & 1, n));
    printf("scaled from=%ld n=%ld %016llx\n", target & 1, n, hash_integers(acc, 2));
  }
  return 0;
}
