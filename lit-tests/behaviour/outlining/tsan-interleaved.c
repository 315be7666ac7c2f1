// ThreadSanitizer sees the loads of an interleaved access.
// REQUIRES: avx2
// RUN: export TSAN_OPTIONS=halt_on_error=1
// RUN: %compare --runner 'setarch -R' --status 66 --match 'data race' %s \
// RUN:   %clang -O2 -march=x86-64-v3 -fsanitize=thread | FileCheck %s
// CHECK: data race
// CHECK: columns.tessera
#include <pthread.h>
#include <stdio.h>
enum { N = 256 };
struct element { float value, other; } grid[N][N];
float sum[N];
__attribute__((noinline)) void columns(int n, float *restrict s, struct element (*restrict g)[N]) {
  for (int j = 0; j < n; j++) {
    float t = 0;
    for (int i = 0; i < n; i++) t += g[i][j].value;
    s[j] = t;
  }
}
static void *writer(void *unused) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) *(volatile float *)&grid[i][j].value = i;
  return 0;
}
volatile int n = N;
int main(void) {
  pthread_t t;
  pthread_create(&t, 0, writer, 0);
  columns(n, sum, grid);
  pthread_join(t, 0);
  puts("done");
}
