// No sanitizer reports an error in generated code.
// DEFINE: %{build} = %clang -O2 -g %examples/main.c %examples/product.c
// RUN: env ASAN_OPTIONS=detect_leaks=0 %same %{build} -fsanitize=address
// RUN: env RUNNER='setarch -R' %same %{build} -fsanitize=thread

// It is also instrumented, so the program's own faults are still found.
// DEFINE: %{faulty} = %clang -O2 -g %tessera %s %examples/product.c -o %t
// RUN: %{faulty} -fsanitize=address -DOVERFLOW
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// OVERFLOW: heap-buffer-overflow
// OVERFLOW: in product.tessera {{.*}}product.c:5
// RUN: %{faulty} -fsanitize=thread -DRACE
// RUN: not setarch -R %t 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: data race
// RACE: product.tessera {{.*}}product.c:5

// UBSan's checks are in the loops before the pass runs, and are all kept.
// RUN: %{faulty} -fsanitize=undefined
// RUN: %t 2>&1 | count 0
// RUN: %{faulty} -fsanitize=undefined -DMISALIGNED
// RUN: %t 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// MISALIGNED: product.c:5:{{.*}} misaligned address
#include <pthread.h>
#include <stdlib.h>

enum { N = 120, BYTES = N * N * sizeof(double) };
void product(long n, void *C, void *A, void *B);

static char *a, *c;

static void *multiply(void *unused) {
  product(N, c, a, a);
  return unused;
}

int main(void) {
  a = calloc(BYTES + 1, 1), c = calloc(BYTES, 1);
#if defined OVERFLOW
  c = realloc(c, BYTES - 8);
#elif defined MISALIGNED
  a++;
#elif defined RACE
  pthread_t other;
  pthread_create(&other, NULL, multiply, NULL);
#endif
  multiply(NULL);
#ifdef RACE
  pthread_join(other, NULL);
#endif
}
