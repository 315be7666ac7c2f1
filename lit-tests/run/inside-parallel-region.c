// Each thread of the program's own team runs its whole contraction, and forks no nested team,
// even where the runtime would allow one.
// DEFINE: %{packed} = register-tile=4x8;cache-tile=16x16x32
// RUN: %build-kernel -fopenmp -mllvm -tessera-options='ignore-profitability;trace;%{packed}'
// RUN: %link -fopenmp
// RUN: env OMP_NUM_THREADS=4 %t | FileCheck %s
// RUN: env OMP_NUM_THREADS=4 OMP_MAX_ACTIVE_LEVELS=2 %t | FileCheck %s
#include "probe.h"
#include "comparison.h"
#include <omp.h>
#include <stdio.h>

int main(void) {
  int identical_count = 0;
  probe_start(false);
#pragma omp parallel num_threads(3) reduction(+ : identical_count)
  identical_count += are_builds_identical(make_disjoint_layout(90 + omp_get_thread_num(), 110, 70));
#pragma omp parallel num_threads(3)
#pragma omp single
  identical_count += are_builds_identical(make_disjoint_layout(90, 110, 70));
  probe_stop();
  // CHECK: traces=4 {{.*}} leaks=0 threads=3 {{.*}} identical_count=4
  printf("identical_count=%d\n", identical_count);
}
