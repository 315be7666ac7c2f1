// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// A few lines whose conditions and subscripts use remainders by different primes:
// the exact iteration sets and dependences split into a very large number of pieces.
#include "support/trap.h"

enum { N = 64 };

__attribute__((noinline)) void update_residues(unsigned A[restrict N][N], unsigned B[restrict N][N],
                                               long n, long p, long q) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      if ((i + p) % 3 == 0)
        A[i][j] += 1;
      if ((i + j + q) % 5 == 1)
        B[i][j] += A[i][j];
      if ((2 * i + 3 * j + p) % 7 == 2)
        A[i][j] += B[i][j];
    }
}

static unsigned a[N * N], b[N * N];
static volatile long cases[][3] = {
    {0, 0, 0}, {1, 0, 1}, {N, 0, 0}, {N, -50, 13}, {33, 1000, -1000}};

int main(void) {
  for (int t = 0; t < 5; t++) {
    long n = cases[t][0], p = cases[t][1], q = cases[t][2];
    fill_integers(a, N * N), fill_integers(b, N * N);
    EXPECT_VERSION(n > 0 ? OPTIMISED : EITHER, update_residues((void *)a, (void *)b, n, p, q));
    printf("n=%ld p=%ld q=%ld %016llx\n", n, p, q,
           hash_integers(a, N * N) + hash_integers(b, N * N));
  }
  return 0;
}
