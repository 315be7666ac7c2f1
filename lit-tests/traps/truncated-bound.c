// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// Loop bounds and conditions come from narrowed or zero-extended values, so the wide value
// can say "never runs" while the narrow one says "runs", and the other way round.
#include "support/trap.h"

enum { N = 256 };

__attribute__((noinline)) void narrow_start(unsigned A[restrict N][N], long from, long rows) {
  for (long i = 0; i < rows; i++)
    for (int j = (unsigned char)(from + i); j < 40; j++)
      A[j][i] += j + 1;
}

__attribute__((noinline)) void narrow_guard(unsigned A[restrict N][N], long key, long rows) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < rows; j++)
      if ((short)key > i + j)
        A[j][i] += 3;
}

__attribute__((noinline)) void unsigned_guard(unsigned A[restrict N][N], long key, long rows) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < rows; j++)
      if ((unsigned long)(key + i) > (unsigned long)j)
        A[j][i] += 5;
}

static unsigned a[N * N];
static volatile long keys[] = {
    0, 7, 250, 256 + 7, -1, -20, -256 + 7, 65536 + 9, -65536 + 9, 40000, -(1L << 32) + 9};
static volatile long rows = 50;

int main(void) {
  for (int t = 0; t < 11; t++) {
    long key = keys[t];
    fill_integers(a, N * N);
    // With 50 rows the inner loop is empty in some of them, or its start wraps.
    EXPECT_VERSION(EITHER, narrow_start((void *)a, key, rows));
    EXPECT_VERSION(key == 0 || key == 7 ? OPTIMISED : EITHER,
                   narrow_start((void *)a, key, rows / 2));
    printf("start key=%ld %016llx\n", key, hash_integers(a, N * N));
    fill_integers(a, N * N);
    EXPECT_VERSION(key == (short)key ? OPTIMISED : ORIGINAL, narrow_guard((void *)a, key, rows));
    printf("guard key=%ld %016llx\n", key, hash_integers(a, N * N));
    fill_integers(a, N * N);
    EXPECT_VERSION(key >= 0 ? OPTIMISED : ORIGINAL, unsigned_guard((void *)a, key, rows));
    printf("unsigned key=%ld %016llx\n", key, hash_integers(a, N * N));
  }
  return 0;
}
