// ThreadSanitizer reports no race when two threads that never synchronise reuse one scratch block.
// RUN: %compare --runner 'setarch -R' %s %clang -O2 -fsanitize=thread
#include "kernels.h"
#include "scratch-pool.h"
#include "trace.h"
#include <pthread.h>

enum { N = 120 };
double arrays[2][2][N * N];
static volatile int size = N;
static int turn;

DEFINE_PRODUCT(multiply)

// A relaxed counter orders the calls in time, but does not synchronise them.
static void *run_in_turns(void *argument) {
  long index = (long)argument;
  FOR(round, 2) {
    while (__atomic_load_n(&turn, __ATOMIC_RELAXED) % 2 != index)
      sched_yield();
    multiply(size, arrays[index][0], arrays[index][1], arrays[index][1]);
    __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED);
  }
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_in_turns, (void *)1);
  run_in_turns(0);
  pthread_join(thread, NULL);
  return get_trace_count() > 0 && sum_block_sizes() == 0;
}
