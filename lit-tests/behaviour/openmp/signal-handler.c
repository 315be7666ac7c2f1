// A nest in a signal handler does not enter the OpenMP runtime, which allocates and takes locks.
// RUN: %compare-with-libomp | FileCheck %s
// RUN: %compare-with-libgomp | FileCheck %s
// CHECK: serial in the handler: 1, team outside it: 1, team with a signal blocked: 1
#include "threads.h"
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t is_serial;

static int run_serially(void) { return run_product(1); }

// The indirect call hides the nest from the handler at compile time, as another object file would.
static int (*volatile run_indirectly)(void) = run_serially;

static void handle_signal(int signal) { is_serial = run_indirectly(); }

int main(void) {
  signal(SIGUSR1, handle_signal);
  raise(SIGUSR1);
  int has_team = run_product(3);

  // A blocked signal that has no handler does not indicate one.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR2);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  printf("serial in the handler: %d, team outside it: %d, team with a signal blocked: %d\n",
         is_serial, has_team, run_product(3));
}
