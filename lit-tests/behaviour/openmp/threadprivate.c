// A smaller team between the program's own regions keeps their threadprivate values.
// RUN: %compare-with-libomp | FileCheck %s
// RUN: %compare-with-libgomp | FileCheck %s
// CHECK: team: 1, values: 100 101 102 103 104
#include "threads.h"
#include <stdio.h>

// GCC lowers `parallel` and `threadprivate` to these.
void GOMP_parallel(void (*body)(void *), void *argument, unsigned thread_count, unsigned flags);
static _Thread_local int value;

static void set_value(void *unused) { value = 100 + __real_omp_get_thread_num(); }
static void read_value(void *values) { ((int *)values)[__real_omp_get_thread_num()] = value; }

int main(void) {
  int values[5];
  GOMP_parallel(set_value, NULL, 5, 0);
  int has_team = run_product(3);
  GOMP_parallel(read_value, values, 5, 0);
  printf("team: %d, values:", has_team);
  FOR(index, 5) printf(" %d", values[index]);
  puts("");
}
