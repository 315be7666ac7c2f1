// A flag that a worker thread raises reaches the caller, and does not stay set for the next nest.
// RUN: %compare-with-libomp | FileCheck %s
// RUN: %compare-with-libgomp | FileCheck %s
// CHECK-COUNT-3: team: 1, overflow: 1, invalid: 0
// CHECK-NEXT:    team: 1, overflow: 0, invalid: 0
#include "threads.h"
#include <fenv.h>
#include <stdio.h>

static void report_flags(void) {
  feclearexcept(FE_ALL_EXCEPT);
  int has_team = run_product(3);
  printf("team: %d, overflow: %d, invalid: %d\n", has_team, !!fetestexcept(FE_OVERFLOW),
         !!fetestexcept(FE_INVALID));
}

int main(void) {
  // One element of the result overflows. Each position is in the share of a different thread.
  FOR(position, 3) {
    int index = (2 * position + 1) * N / 6;
    a[index * N] = b[index] = 1e300;
    report_flags();
    a[index * N] = b[index] = 0;
  }
  report_flags();
}
