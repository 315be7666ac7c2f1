// A nest runs in a signal handler that interrupts malloc and free.
// RUN: %compare %s %clang -O2 -march=native
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
enum { N = 128 };
__attribute__((noinline)) void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    C[i][j] += A[i][k] * B[k][j];
}
double A[N][N], B[N][N], C[N][N];
volatile sig_atomic_t ticks;
static void handle_tick(int unused) { product(N, C, A, B); ticks++; } /* arithmetic only */
int main(void) {
  signal(SIGVTALRM, handle_tick);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 5000}, {0, 5000}}, 0);
  static void *volatile kept[64];
  for (unsigned n = 0; ticks < 100; n++) {
    free(kept[n % 64]);
    kept[n % 64] = malloc(2000 + n * 7919 % 60000);
  }
  signal(SIGVTALRM, SIG_IGN);
  puts("done");
}
