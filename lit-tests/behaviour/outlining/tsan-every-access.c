// ThreadSanitizer finds a race on a single element of each operand of a product, including one in a
// partial tile.
// DEFINE: %{build} = %clang -O2 -march=native -fsanitize=thread %tessera %s -o %t
// DEFINE: %{run} = not setarch -R %t
// RUN: %{build}
// RUN: for operand in 0 1 2; do for index in 0 10200; do \
// RUN:   %{run} $operand $index 2>&1 | FileCheck %s || exit 1; done; done
// CHECK: data race
// CHECK: multiply.tessera
#include "kernels.h"
#include <pthread.h>
#include <stdlib.h>

enum { N = 101 };
static double arrays[3][N * N];
static volatile int size = N;
static int is_written;

DEFINE_PRODUCT(multiply)

// A relaxed flag orders the accesses in time, but does not synchronise them.
static void *write_element(void *element) {
  *(volatile double *)element = 1;
  __atomic_store_n(&is_written, 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t writer;
  pthread_create(&writer, NULL, write_element, &arrays[atoi(argv[1])][atoi(argv[2])]);
  while (!__atomic_load_n(&is_written, __ATOMIC_RELAXED))
    sched_yield();
  multiply(size, arrays[0], arrays[1], arrays[2]);
  pthread_join(writer, NULL);
}
