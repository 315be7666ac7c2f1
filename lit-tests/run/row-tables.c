// Rows may have any addresses, but if a row of C overlaps another row, the original version runs.
// RUN: %probed
// RUN: %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <stdio.h>
#include <string.h>

enum { N = 20, ROWS = 3 * N };
static double pool[ROWS][N], expected[ROWS][N], *table[ROWS];
static double **const c = table, **const a = table + N, **const b = table + 2 * N;

BOTH(multiply, (long n, double **C, double **A, double **B),
     FOR(i, n) FOR(j, n) FOR(k, n) C[i][j] += A[i][k] * B[k][j];)

static void fill_arrays(void) { FOR(i, ROWS) FOR(j, N) pool[i][j] = (i * 7 + j * 3) % 11 / 64.0; }

// Leaves the table in order for the next case.
static void report_case(const char *label) {
  static volatile long n = N;
  fill_arrays();
  multiply_reference(n, c, a, b);
  memcpy(expected, pool, sizeof pool);
  fill_arrays();
  printf("%s: ", label);
  probe_start(false);
  multiply(n, c, a, b);
  probe_stop();
  puts(memcmp(expected, pool, sizeof pool) ? "DIFFERENT" : "identical");
  FOR(i, ROWS) table[i] = pool[i];
}

int main(void) {
  FOR(i, ROWS) table[i] = pool[i];
  // CHECK: in order: traces=1 {{.*}} identical
  report_case("in order");
  // CHECK-NEXT: A repeats: traces=1 {{.*}} identical
  a[3] = a[11];
  report_case("A repeats");
  // CHECK-NEXT: scattered: {{.*}} identical
  FOR(i, ROWS) table[i] = pool[i * 7 % ROWS];
  report_case("scattered");
  // CHECK-NEXT: C repeats: traces=0 {{.*}} identical
  c[3] = c[11];
  report_case("C repeats");
  // CHECK-NEXT: B in C: traces=0 {{.*}} identical
  b[N - 1] = c[2];
  report_case("B in C");
}
