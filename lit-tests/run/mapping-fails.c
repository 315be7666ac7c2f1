// Without memory for the buffers, the original loops run.
// DEFINE: %{packed} = register-tile=4x8;cache-tile=16x16x32
// RUN: %build-kernel -mllvm -tessera-options='ignore-profitability;trace;%{packed}'
// RUN: %link
// RUN: %t | FileCheck %s
// RUN: %build-kernel -fopenmp -mllvm -tessera-options='ignore-profitability;trace;%{packed}'
// RUN: %link -fopenmp
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s
#include "comparison.h"

int main(void) {
  // CHECK: no memory: traces=0 acquisitions=1 leaks=0 {{.*}} identical
  report_case("no memory", make_disjoint_layout(50, 70, 30), true);
  // CHECK-NEXT: memory: traces=1 acquisitions=1 leaks=0 {{.*}} identical
  report_case("memory", make_disjoint_layout(50, 70, 30), false);
}
