// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// Source and destination are views of one buffer that overlap fully, by one element, or
// only in the last bytes of a wide access; a range test must count every byte touched.
#include "support/trap.h"
#include <string.h>

enum { N = 48, AREA = N * N };

__attribute__((noinline)) void transpose_add(long n, unsigned dst[n][n], unsigned src[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      dst[j][i] += 3 * src[i][j] + 1;
}

__attribute__((noinline)) void gather_wide(long n, unsigned char *dst, unsigned char *src) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      unsigned long long wide;
      memcpy(&wide, src + (AREA - 1) - (i * N + j), sizeof wide);
      dst[j * N + i] += (unsigned char)(wide % 251);
    }
}

static unsigned pool[4 * AREA];
static volatile long n = N;
static volatile long shifts[] = {0, 1, -1, N, -N, AREA - 1, 1 - AREA, AREA, -AREA, AREA + 3};

int main(void) {
  for (int t = 0; t < 10; t++) {
    long shift = shifts[t];
    fill_integers(pool, 4 * AREA);
    EXPECT_VERSION(labs(shift) >= AREA ? OPTIMISED : ORIGINAL,
                   transpose_add(n, (void *)(pool + AREA + shift), (void *)(pool + AREA)));
    printf("words shift=%ld %016llx\n", shift, hash_integers(pool, 4 * AREA));
    fill_integers(pool, 4 * AREA);
    unsigned char *bytes = (unsigned char *)pool + AREA;
    EXPECT_VERSION(shift <= -AREA ? OPTIMISED : ORIGINAL, gather_wide(n, bytes + shift, bytes));
    printf("bytes shift=%ld %016llx\n", shift, hash_integers(pool, 4 * AREA));
  }
  return 0;
}
