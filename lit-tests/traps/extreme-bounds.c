// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// Short loops whose limits sit at the ends of the 64-bit range: the source never overflows,
// but a difference, negation or rounded-up tile bound formed from the same limits does.
#include "support/trap.h"
#include <limits.h>

enum { N = 80 };

__attribute__((noinline)) void update_window(unsigned A[restrict N][N], long lo, long hi, long n) {
  for (long i = 0; i < n; i++)
    for (long j = lo; j < hi; j++)
      A[j - lo][i] += i + 1;
}

__attribute__((noinline)) void clip_below(unsigned A[restrict N][N], long lo, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (i + j >= lo)
        A[j][i] += i + 1;
}

__attribute__((noinline)) void clip_above(unsigned A[restrict N][N], long hi, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (j - i <= hi)
        A[j][i] += i + 1;
}

static unsigned a[N * N];
static volatile long n = N;
static volatile long windows[][2] = {
    {0, 70}, {-35, 35}, {LONG_MAX - 70, LONG_MAX}, {LONG_MIN, LONG_MIN + 70},
    {LONG_MAX, LONG_MIN}, {LONG_MAX, -5}};
static volatile long clips[] = {5, -9, 1000, -1000, LONG_MIN, LONG_MAX};

// A parameter at the end of the range must fail the run-time check.
static enum version select_version(long parameter) {
  return -1000 <= parameter && parameter <= 1000 ? OPTIMISED : ORIGINAL;
}

int main(void) {
  for (int t = 0; t < 6; t++) {
    long limit = clips[t];
    fill_integers(a, N * N);
    EXPECT_VERSION(select_version(limit), clip_below((void *)a, limit, n));
    printf("below %ld %016llx\n", limit, hash_integers(a, N * N));
    fill_integers(a, N * N);
    EXPECT_VERSION(select_version(limit), clip_above((void *)a, limit, n));
    printf("above %ld %016llx\n", limit, hash_integers(a, N * N));
  }
  for (int t = 0; t < 6; t++) {
    long lo = windows[t][0], hi = windows[t][1];
    fill_integers(a, N * N);
    EXPECT_VERSION(select_version(lo), update_window((void *)a, lo, hi, n));
    printf("window %ld..%ld %016llx\n", lo, hi, hash_integers(a, N * N));
  }
  return 0;
}
