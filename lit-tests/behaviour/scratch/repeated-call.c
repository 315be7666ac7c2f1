// A repeated call makes no system call and causes no page fault, even on freshly allocated arrays.
// RUN: %compare %s %clang -O2 | FileCheck %s
// RUN: %compare %s %clang -O3 -march=native -fPIC | FileCheck %s
// CHECK-COUNT-3: page faults: 0, child status: 0
#define _GNU_SOURCE
#include "kernels.h"
#include "scratch-pool.h"
#include "trace.h"
#include <assert.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

DEFINE_PRODUCT(multiply)

static long count_page_faults(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

// Any later system call other than exit_group kills the calling process.
static void forbid_system_calls(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
  };
  assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) == 0);
}

static void check_size(int n) {
  long count = n * n, fault_count;
  double *c;
  for (int round = 0; round < 3; round++) {
    c = malloc(3 * count * sizeof *c);
    fill_array(c, 3 * count, n);
    fault_count = -count_page_faults();
    multiply(n, c, c + count, c + 2 * count);
    fault_count += count_page_faults();
    if (round < 2)
      free(c);
  }
  if (fork() == 0) {
    forbid_system_calls();
    multiply(n, c, c + count, c + 2 * count);
    _exit(0);
  }
  int status;
  wait(&status);
  printf("%lx page faults: %ld, child status: %d\n", hash_array(c, count), fault_count, status);
}

int main(void) {
  // A smaller size reuses the block of a larger one.
  check_size(150), check_size(256), check_size(200);
  assert(get_trace_count() == 0 || sum_block_sizes() > 0);
}
