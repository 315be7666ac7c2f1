// A forked child runs a nest on threads, whether the parent has run a nest or a parallel region of
// its own before. It also runs its own region after the parent has run only a nest.
// RUN: %compare-with-libomp | FileCheck %s
// RUN: %compare-with-libgomp | FileCheck %s
// CHECK: nest, then nest: 0
// CHECK: region, then nest: 0
// CHECK: nest, then region: 0
#include "threads.h"
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void GOMP_parallel(void (*body)(void *), void *argument, unsigned thread_count, unsigned flags);

static void count_member(void *count) { __atomic_fetch_add((int *)count, 1, __ATOMIC_RELAXED); }

static int run_region(int thread_count) {
  int count = 0;
  GOMP_parallel(count_member, &count, thread_count, 0);
  return count == thread_count;
}

// Returns the status of a new process that runs `first`, and whose own child runs `second`.
static int run_across_fork(int (*first)(int), int (*second)(int)) {
  if (fork() == 0) {
    alarm(30);
    if (!first(3))
      _exit(1);
    if (second)
      _exit(run_across_fork(second, NULL) != 0);
    _exit(0);
  }
  int status;
  wait(&status);
  return status;
}

int main(void) {
  int statuses[] = {run_across_fork(run_product, run_product),
                    run_across_fork(run_region, run_product),
                    run_across_fork(run_product, run_region)};
  printf("nest, then nest: %d\nregion, then nest: %d\nnest, then region: %d\n", statuses[0],
         statuses[1], statuses[2]);
}
