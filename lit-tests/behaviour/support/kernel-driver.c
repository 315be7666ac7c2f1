// Usage: PROGRAM SIZE,... DATA_SET,...
// Calls each kernel of the macro KERNELS on three square arrays, and prints a hash of the arrays,
// errno and the exception flags. All NaNs have the same hash.
#include "kernels.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if IS_FORTRAN
typedef void Kernel(const int *n, REAL *c, REAL *a, REAL *b);
#define PASS_SIZE(n) (&n)
#else
typedef void Kernel(int n, REAL *c, REAL *a, REAL *b);
#define PASS_SIZE(n) (n)
#endif

#define X(name) Kernel name;
KERNELS
#undef X

static bool is_traced;

void tessera_trace(void) { is_traced = true; }

// Returns an element of the data set `name`:
//   positive  0.5 to 1.5
//   signed    -1 to 1, of which a quarter are zero
//   nan       as `signed`, with some quiet NaNs
//   huge      as `positive`, with some numbers whose square overflows
static REAL generate_element(const char *name, uint32_t random) {
  double fraction = random / 4294967311.0;
  int selector = random >> 8 & 255;
  if (name[0] == 'p' || name[0] == 'h')
    return name[0] == 'h' && selector < 32 ? (sizeof(REAL) == 4 ? 1e30 : 1e300) : 0.5 + fraction;
  if (name[0] == 'n' && selector == 255)
    return NAN;
  return selector < 64 ? 0 : 2 * fraction - 1;
}

static void run_kernel(const char *name, Kernel *kernel, int n, const char *data_set) {
  long count = (long)n * n;
  REAL *arrays = malloc(3 * count * sizeof *arrays);
  uint32_t random = n;
  for (long index = 0; index < 3 * count; index++)
    arrays[index] = generate_element(data_set, random = random * 1664525 + 1013904223);

  is_traced = false;
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
  kernel(PASS_SIZE(n), arrays, arrays + count, arrays + 2 * count);
  int error = errno, flags = fetestexcept(FE_ALL_EXCEPT);

  unsigned long hash = 0;
  for (long index = 0; index < 3 * count; index++) {
    unsigned long bits = 1;
    if (!isnan(arrays[index]))
      memcpy(&bits, &arrays[index], sizeof *arrays);
    hash = (hash ^ hash >> 29) * 1099511628211 + bits;
  }
  free(arrays);
  printf("%s%s n=%d data=%s hash=%016lx errno=%d flags:%s%s%s\n", is_traced ? "traced\n" : "", name,
         n, data_set, hash, error, flags & FE_INVALID ? " invalid" : "",
         flags & FE_DIVBYZERO ? " divide-by-zero" : "", flags & FE_OVERFLOW ? " overflow" : "");
}

int main(int argc, char **argv) {
  for (char *data_set = strtok(argv[2], ","); data_set; data_set = strtok(NULL, ",")) {
    for (char *sizes = argv[1]; *sizes; sizes += *sizes == ',') {
      int n = strtol(sizes, &sizes, 10);
#define X(name) run_kernel(#name, name, n, data_set);
      KERNELS
    }
  }
}
