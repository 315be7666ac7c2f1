// Threads compute in the caller's rounding and flush-to-zero modes, and then restore
// their own mode. libomp is told not to copy the mode itself, which libgomp never does.
// REQUIRES: sse2
// RUN: %probed -fopenmp
// RUN: env OMP_NUM_THREADS=3 KMP_INHERIT_FP_CONTROL=false %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <float.h>
#include <stdio.h>
#include <string.h>
#include <xmmintrin.h>

enum { N = 300 };
static double in[N][N], usual[N][N], expected[N][N], actual[N][N];
static volatile long size = N;

BOTH(third, (long n, double to[n][n], double from[n][n]),
     FOR(i, n) FOR(j, n) to[i][j] = from[i][j] / 3;)

static unsigned read_float_mode(void) { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }

static void report_case(const char *label, unsigned bits) {
  unsigned before = read_float_mode();
  _mm_setcsr(before | bits);
  third_reference(size, expected, in);
  printf("%s: ", label);
  probe_start(false);
  third(size, actual, in);
  probe_stop();
  int wrong_modes = read_float_mode() != (before | bits);
  _mm_setcsr(before);
#pragma omp parallel reduction(+ : wrong_modes)
  wrong_modes += read_float_mode() != before;
  printf("wrong_modes=%d %s %s\n", wrong_modes,
         memcmp(expected, usual, sizeof usual) ? "matters" : "usual",
         memcmp(expected, actual, sizeof actual) ? "DIFFERENT" : "identical");
}

int main(void) {
  FOR(i, N) FOR(j, N) in[i][j] = j % 50 ? i + j : DBL_MIN;
  third_reference(size, usual, in);
  // The threads start here, in the default mode.
  // CHECK: nearest: traces=1 {{.*}} threads=3 {{.*}} wrong_modes=0 usual identical
  report_case("nearest", _MM_ROUND_NEAREST);
  // CHECK-NEXT: upward: traces=1 {{.*}} wrong_modes=0 matters identical
  report_case("upward", _MM_ROUND_UP);
  // CHECK-NEXT: flush: traces=1 {{.*}} wrong_modes=0 matters identical
  report_case("flush", _MM_FLUSH_ZERO_ON);
}
