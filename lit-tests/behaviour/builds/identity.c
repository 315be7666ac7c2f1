// The option `identity` keeps the source order of the iterations, even for a nest that is otherwise
// unskewed. Each row of the table has pages of its own, and the test logs each change of row.
// RUN: %compare --options identity %s %clang -O2 -ffp-contract=off
#include "kernels.h"
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 6, ROW_BYTES = 65536, ROW_LENGTH = ROW_BYTES / sizeof(double) };
static _Alignas(ROW_BYTES) double table[N][ROW_LENGTH];
static volatile long size = N;

// Makes the faulting row the only writable one.
static void handle_fault(int signal, siginfo_t *info, void *context) {
  long row = ((double *)info->si_addr - *table) / ROW_LENGTH;
  printf("%ld ", row);
  mprotect(table, sizeof table, PROT_READ);
  mprotect(table[row], ROW_BYTES, PROT_READ | PROT_WRITE);
}

static void fill_diagonals(long n, double t[][ROW_LENGTH]) {
  for (long span = 1; span < n; span++)
    for (long i = 0; i < n - span; i++)
      for (long k = i; k < i + span; k++)
        t[i][i + span] += t[i][k] * t[k + 1][i + span];
}

static void fill_columns(long n, double t[][ROW_LENGTH]) { FOR(j, n) FOR(i, n) t[i][j] = i + j; }

int main(void) {
  static typeof(fill_columns) *volatile kernels[] = {fill_diagonals, fill_columns};
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO}, 0);
  FOR(index, 2) {
    mprotect(table, sizeof table, PROT_READ);
    kernels[index](size, table);
    puts("");
  }
}
