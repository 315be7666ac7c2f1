// More threads than the pool has slots own a block at the same time, while the main thread forks.
// RUN: %clang -O2 -march=native %s %tessera -mllvm -tessera-options=trace -o %t
// RUN: %t | FileCheck %s
// CHECK: traces: 600, mismatches: 0, child status: 0, blocks: 256, byte count matches: 1
#include "kernels.h"
#include "scratch-pool.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 130, COUNT = N * N, THREAD_COUNT = 300, VARIANT_COUNT = 3 };
static double operands[VARIANT_COUNT][COUNT];
static unsigned long expected[VARIANT_COUNT];
static volatile int size = N;
static pthread_barrier_t barrier;
static _Thread_local int should_wait;
static atomic_int trace_count, mismatch_count;

DEFINE_PRODUCT(multiply)
UNOPTIMISED DEFINE_PRODUCT(multiply_reference)

// It is called between the acquisition of the block and its release.
void tessera_trace(void) {
  trace_count++;
  for (; should_wait; should_wait--)
    pthread_barrier_wait(&barrier);
}

static unsigned long hash_product(typeof(multiply) *product, long variant) {
  double *c = calloc(COUNT, sizeof *c);
  product(size, c, operands[variant], operands[variant]);
  unsigned long hash = hash_array(c, COUNT);
  free(c);
  return hash;
}

static void *run_thread(void *argument) {
  long variant = (long)argument % VARIANT_COUNT;
  should_wait = 2;
  FOR(round, 2) mismatch_count += hash_product(multiply, variant) != expected[variant];
  return NULL;
}

UNOPTIMISED int main(void) {
  alarm(120);
  FOR(variant, VARIANT_COUNT) {
    fill_array(operands[variant], COUNT, variant);
    expected[variant] = hash_product(multiply_reference, variant);
  }
  pthread_t threads[THREAD_COUNT];
  pthread_barrier_init(&barrier, NULL, THREAD_COUNT + 1);
  for (long index = 0; index < THREAD_COUNT; index++)
    pthread_create(&threads[index], NULL, run_thread, (void *)index);
  pthread_barrier_wait(&barrier);
  if (fork() == 0)
    _exit(hash_product(multiply, 0) != expected[0]);
  pthread_barrier_wait(&barrier);
  FOR(index, THREAD_COUNT) pthread_join(threads[index], NULL);

  int status, block_count = 0;
  wait(&status);
  FOR(slot, POOL_SLOT_COUNT) block_count += SCRATCH_POOL->slots[slot] != NULL;
  printf("traces: %d, mismatches: %d, child status: %d, blocks: %d, byte count matches: %d\n",
         trace_count, mismatch_count, status, block_count,
         sum_block_sizes() == SCRATCH_POOL->retained_bytes);
}
