// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// The subscripts are those of a matrix product but the result is also an operand:
// each element must be read at exactly the moment the source order reads it.
#include "support/trap.h"

__attribute__((noinline)) void all_pairs(long n, unsigned D[restrict n][n]) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        D[i][j] += D[i][k] * D[k][j];
}

__attribute__((noinline)) void fold_later_rows(long n, unsigned B[restrict n][n],
                                               unsigned A[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      for (long j = 0; j < n; j++)
        if (k > i)
          B[i][j] += A[i][k] * B[k][j];
}

__attribute__((noinline)) void fold_later_columns(long n, unsigned A[restrict n][n],
                                                  unsigned B[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        if (k > j)
          A[i][j] += A[i][k] * B[k][j];
}

enum { MAX = 90 };
static unsigned a[MAX * MAX], b[MAX * MAX];
static volatile long sizes[] = {1, 2, 5, 33, MAX};

int main(void) {
  for (int t = 0; t < 5; t++) {
    long n = sizes[t];
    fill_integers(a, n * n);
    EXPECT_VERSION(OPTIMISED, all_pairs(n, (void *)a));
    printf("all_pairs n=%ld %016llx\n", n, hash_integers(a, n * n));
    fill_integers(a, n * n), fill_integers(b, n * n);
    EXPECT_VERSION(OPTIMISED, fold_later_rows(n, (void *)b, (void *)a));
    printf("rows n=%ld %016llx\n", n, hash_integers(b, n * n));
    fill_integers(a, n * n), fill_integers(b, n * n);
    EXPECT_VERSION(OPTIMISED, fold_later_columns(n, (void *)a, (void *)b));
    printf("columns n=%ld %016llx\n", n, hash_integers(a, n * n));
  }
  return 0;
}
