// A nest runs inside the program's own malloc, which is not reentrant, even if threads are on.
// RUN: %compare %s %clang -O2
// RUN: env OMP_NUM_THREADS=2 %compare --options parallel --link '%libomp' %s %clang -O2
#include "kernels.h"
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 300 };
static double a[N * N], c[N * N];
static _Alignas(16) char arena[1 << 24];
static volatile int size = N, is_armed, is_locked;
static size_t used_bytes;

static DEFINE_PRODUCT(multiply)

__attribute__((noinline)) void *malloc(size_t bytes) {
  if (is_locked)
    _exit(3);
  is_locked = 1;
  if (is_armed)
    multiply(size, c, a, a);
  void *block = arena + used_bytes;
  used_bytes += (bytes + 15) / 16 * 16;
  is_locked = 0;
  return block;
}

void free(void *block) {}

int main(void) {
  fill_array(a, N * N, 1);
  is_armed = 1;
  FOR(round, 12) {
    void *volatile block = malloc(10);
  }
  is_armed = 0;
  printf("%lx\n", hash_array(c, N * N));
}
