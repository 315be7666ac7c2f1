// Wrapped, clamped and mirrored subscripts give bit-identical results after index-set splitting,
// at every width, and read nothing outside the grid.
// RUN: %probed -Rpass=tessera 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
#include "both.h"
#include "guarded.h"
#include "probe.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GRID(name, ...)                                                                            \
  BOTH(name, (long m, long n, long r, double *out, const double *in),                              \
       FOR(y, m) FOR(x, n) { __VA_ARGS__ })
#define AT(column) in[y * n + (column)]
#define CLAMP(x) ((x) < 0 ? 0 : (x) < n ? (x) : n - 1)

// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(wrapped, out[y * n + x] = AT((x + n - 1) % n) - in[(y + 1) % m * n + x];)
// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(wrapped_twice, out[y * n + x] = AT(((x - 1) % n + n) % n) - AT(x);)
// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(clamped, out[y * n + x] = AT(CLAMP(x - 3)) - AT(CLAMP(x + 3));)
// REMARK: :[[@LINE+1]]:{{.*}} outer loop moved into vector lanes; borders split
GRID(window, double s = 0; FOR(k, r) s = s / 2 + AT(CLAMP(x + k - r / 2)); out[y * n + x] = s;)
// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(mirrored, out[y * n + x] = AT(labs(x - 2) % n) - AT(x);)
// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(shifted, out[y * n + x] = AT((x + r) % n);)
// REMARK: :[[@LINE+1]]:{{.*}} borders split
GRID(backwards, out[y * n + x] = AT((2 * n - 2 - x) % n) - AT(x);)
// A mask makes a negative number positive, where a remainder does not.
BOTH(masked, (long m, long n, long r, double *out, const double *in), if (n >= 64) FOR(y, m)
         FOR(x, 64) out[y * n + x] = AT((-40 - x) & 63) - AT((x - 1) & 63);)

typedef void Kernel(long, long, long, double *, const double *);

static void report_case(const char *name, Kernel *optimised, Kernel *reference, long r) {
  enum { ROWS = 50, MAX_WIDTH = 130 };
  static double actual[ROWS * MAX_WIDTH], expected[ROWS * MAX_WIDTH];
  bool differs = false;
  for (long n = 1; n <= MAX_WIDTH; n++) {
    double *in = guarded_allocate(ROWS * n * sizeof *in);
    FOR(i, ROWS * n) in[i] = i * i % 101 / 7.0;
    reference(ROWS, n, r, expected, in);
    if (n == MAX_WIDTH)
      probe_start(false);
    optimised(ROWS, n, r, actual, in);
    if (n == MAX_WIDTH)
      probe_stop();
    differs |= memcmp(actual, expected, sizeof actual) != 0;
    guarded_release(in);
  }
  printf("%s %s\n", differs ? "DIFFERENT" : "identical", name);
}

#define REPORT_CASE(name, r) report_case(#name, name, name##_reference, r)

int main(void) {
  // CHECK-COUNT-7: traces=1 {{.*}} identical
  REPORT_CASE(wrapped, 0);
  REPORT_CASE(wrapped_twice, 0);
  REPORT_CASE(clamped, 0);
  REPORT_CASE(window, 9);
  REPORT_CASE(mirrored, 0);
  REPORT_CASE(shifted, 40);
  REPORT_CASE(backwards, 0);
  // A shift of more than one period runs the original version.
  // CHECK: traces=0 {{.*}} identical shifted
  REPORT_CASE(shifted, 300);
  // CHECK: identical masked
  REPORT_CASE(masked, 0);
}
