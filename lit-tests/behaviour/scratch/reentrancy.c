// A nest is entered again while it owns a block: from a signal handler, three levels deep, and from
// a child that the innermost handler forks. Each level's result faults on its first write.
// RUN: %compare %s %clang -O2 -march=native
#define _GNU_SOURCE
#include "kernels.h"
#include "scratch-pool.h"
#include "trace.h"
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 160, COUNT = N * N, LEVEL_COUNT = 4 };
static _Alignas(65536) double results[LEVEL_COUNT][32768];
static double operands[LEVEL_COUNT][COUNT];
static volatile int size = N, level, child_status;

DEFINE_PRODUCT(multiply)

static void run_level(int index) {
  if (index < LEVEL_COUNT - 1)
    mprotect(results[index], sizeof results[index], PROT_READ);
  multiply(size, results[index], operands[index], operands[index]);
}

static void handle_fault(int signal) {
  mprotect(results[level], sizeof results[level], PROT_READ | PROT_WRITE);
  int next = ++level;
  pid_t child = next == LEVEL_COUNT - 1 ? fork() : -1;
  run_level(next);
  if (child == 0)
    _exit(hash_array(results[next], COUNT) % 256);
  if (child > 0)
    waitpid(child, (int *)&child_status, 0);
}

int main(void) {
  FOR(index, LEVEL_COUNT) fill_array(operands[index], COUNT, index);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handle_fault, .sa_flags = SA_NODEFER}, NULL);
  run_level(0);
  assert(level == LEVEL_COUNT - 1);
  FOR(index, LEVEL_COUNT) printf("%lx\n", hash_array(results[index], COUNT));
  printf("child: %d\n", child_status);

  // Each level had a block of its own, and returned it.
  int block_count = 0;
  for (volatile int slot = 0; SCRATCH_POOL && slot < POOL_SLOT_COUNT; slot++)
    block_count += SCRATCH_POOL->slots[slot] != NULL;
  assert(block_count == get_trace_count());
}
