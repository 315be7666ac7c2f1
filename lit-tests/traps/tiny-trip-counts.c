// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// A parallel nest called very often with only a few iterations each time:
// starting threads or setting up tiles costs far more than the work itself.
#include "support/trap.h"

__attribute__((noinline)) void blend_rows(long n, long m, unsigned dst[n][m], unsigned src[n][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      dst[i][j] = 3 * dst[i][j] + src[i][j];
}

static unsigned a[64], b[64];
static volatile long shapes[][2] = {{1, 1}, {2, 3}, {4, 4}, {8, 8}};

int main(void) {
  for (int t = 0; t < 4; t++) {
    long n = shapes[t][0], m = shapes[t][1];
    fill_integers(a, 64), fill_integers(b, 64);
    for (int call = 0; call < 20000; call++)
      EXPECT_VERSION(UNPROFITABLE, blend_rows(n, m, (void *)a, (void *)b));
    printf("%ldx%ld %016llx\n", n, m, hash_integers(a, 64));
  }
  return 0;
}
