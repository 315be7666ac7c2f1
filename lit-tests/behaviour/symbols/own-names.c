// The program owns the names of the system's allocators, as variables and as functions.
// RUN: %compare %s %clang -O2 -w
// RUN: %compare %s %clang -O2 -w -DFUNCTIONS
#include "kernels.h"

int printf(const char *, ...);

#ifdef FUNCTIONS
#define OWN(name)                                                                                  \
  __attribute__((noinline, used)) static int name(void) { return printf("called " #name "\n"); }
#else
#define OWN(name) __attribute__((used)) static int name = 7;
#endif
OWN(malloc) OWN(free) OWN(munmap) OWN(syscall) OWN(__errno_location)
long mmap = 3;

enum { N = 200 };
static double a[N * N], c[N * N];
static volatile int size = N;

DEFINE_PRODUCT(multiply)

int main(void) {
  fill_array(a, N * N, 1);
  multiply(size, c, a, a);
  printf("%lx %ld\n", hash_array(c, N * N), mmap);
}
