// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// The run-time check computes loop bounds before any loop runs. It must not crash on a load or a
// division that the program never reaches, or reaches only with other values.
#include "support/trap.h"
#include <setjmp.h>

#define FOR(i, n) for (long i = 0; i < n; i++)

static jmp_buf caller;
int divisor;

__attribute__((noinline)) _Noreturn void fail_check(void) { longjmp(caller, 1); }

// The divisor is 0 until the loop sets it through `p`.
__attribute__((noinline)) void stale_divisor(int n, int m, int *p, int A[restrict n][n]) {
  FOR(i, n) {
    p[i] = 4;
    int width = m / divisor;
    FOR(j, width) A[j][i] += 5;
  }
}

// The check protects the division.
__attribute__((noinline)) void checked_divisor(int n, int parts, int *restrict A) {
  for (int i = 0; i < n; i++) {
    if (i >= parts)
      fail_check();
    int width = n / parts;
    FOR(j, width) FOR(k, n) A[k * n + j] += i;
  }
}

// The check passes at first, but fails before the program can load `*size`.
__attribute__((noinline)) void late_failure(long n, long capacity, long *size, int *restrict x,
                                            int A[n][n]) {
  FOR(i, n) FOR(j, n) {
    if (i + j >= capacity)
      fail_check();
    x[i + j] += 1;
  }
  long m = *size;
  FOR(i, n) FOR(j, m) A[j][i] += 5;
}

static volatile int zero = 0, one = 1, large = 300;
static int elements[4];

int main(void) {
  // Only the inner loop, whose bound is computed before it, can be optimised.
  EXPECT_VERSION(OPTIMISED, stale_divisor(one, 4 * one, &divisor, (void *)elements));
  printf("stale divisor: %d\n", elements[0]);

  trace_count = 0;
  if (setjmp(caller))
    puts("checked divisor: failed");
  else
    checked_divisor(large, zero, NULL);
  if (setjmp(caller))
    printf("late failure: %d %d\n", elements[0], elements[3]);
  else
    late_failure(large, 4, NULL, elements, NULL);
  check_version(ORIGINAL, __FILE__, __LINE__);

  // The same functions run their optimised versions when no bounds check fails.
  static int matrix[8][8], vector[16];
  long size = 8 * one;
  EXPECT_VERSION(OPTIMISED, checked_divisor(size, size, matrix[0]));
  EXPECT_VERSION(OPTIMISED, late_failure(size, 16, &size, vector, matrix));
  printf("valid: %d %d\n", matrix[7][0], vector[7]);
}
