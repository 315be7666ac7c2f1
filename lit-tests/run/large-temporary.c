// Packing this contraction expands `row` to one copy per iteration. The copies may far exceed the
// program's own arrays, and then the original loops must run.
// RUN: %probed
// RUN: %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <stdio.h>

__attribute__((noinline)) void energies(long n, long taps, double *restrict energy,
                                        double *restrict signal, double filters[restrict][n],
                                        double *restrict row) {
  FOR(i, n) {
    FOR(j, n) row[j] = 0;
    FOR(k, taps) FOR(j, n) row[j] += signal[i + k] * filters[k][j];
    FOR(j, n) energy[j] += row[j] * row[j];
  }
}

enum { N = 2000, TAPS = 4 };
static double energy[N], signal[N + TAPS], filters[TAPS * N], row[N];

__attribute__((optnone)) static void report_case(long n) {
  printf("%ld: ", n);
  probe_start(false);
  energies(n, TAPS, energy, signal, (void *)filters, row);
  probe_stop();
  puts("");
}

int main(void) {
  // CHECK: 100: traces=1
  report_case(100);
  // CHECK-NEXT: 2000: traces=0 acquisitions=0
  report_case(N);
}
