// Under default options only large work starts threads, and as many as OMP_NUM_THREADS says.
// RUN: %build-kernel -fopenmp -mllvm -tessera-options=trace
// RUN: %link -fopenmp
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s -DTHREADS=3
// RUN: env OMP_NUM_THREADS=1 %t | FileCheck %s -DTHREADS=1

// The options override -fopenmp, either way.
// RUN: %build-kernel -mllvm -tessera-options='trace;parallel'
// RUN: %link -fopenmp
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s -DTHREADS=2
// RUN: %build-kernel -fopenmp -mllvm -tessera-options='trace;no-parallel'
// RUN: %link -fopenmp
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s -DTHREADS=1
#include "comparison.h"

int main(void) {
  // CHECK: tiny: {{.*}} acquisitions=0 leaks=0 threads=1 {{.*}} identical
  report_case("tiny", make_disjoint_layout(2, 2, 2), false);
  // CHECK-NEXT: small: {{.*}} threads=1 {{.*}} identical
  report_case("small", make_disjoint_layout(24, 24, 24), false);
  // Medium-sized work starts threads once its accumulated total is large enough.
  // CHECK-NEXT: medium: traces=1 {{.*}} threads=1 {{.*}} identical
  // CHECK-NEXT: medium: traces=1 {{.*}} threads=[[THREADS]] {{.*}} identical
  for (int n = 0; n < 2; n++)
    report_case("medium", make_disjoint_layout(540, 540, 540), false);
  // CHECK-NEXT: large: traces=1 {{.*}} threads=[[THREADS]] {{.*}} identical
  report_case("large", make_disjoint_layout(600, 600, 600), false);
}
