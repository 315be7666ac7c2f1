// A handler that runs with its signal unblocked does not enter the OpenMP runtime either, if the
// module that holds the nest installs it.
// RUN: %compare-with-libgomp -DFLAGS=SA_NODEFER | FileCheck %s
// RUN: %compare-with-libomp -DFLAGS=SA_RESETHAND | FileCheck %s
// CHECK: serial in the handler: 1
#include "threads.h"
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t is_serial;

static void handle_signal(int signal) { is_serial = run_product(1); }

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle_signal, .sa_flags = FLAGS}, NULL);
  raise(SIGUSR1);
  printf("serial in the handler: %d\n", is_serial);
}
