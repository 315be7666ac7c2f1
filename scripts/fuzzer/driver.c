// Usage: driver BASELINE.so CANDIDATE.so CALL_TIMEOUT_SECONDS < CALLS
//
// Makes each call in both libraries from the same initial memory, and compares the final memory,
// errno and the floating-point exception flags. Exits with status 1 if any call differs.
//
// Input commands:
//   pool BYTES SEED DATA           start a call; the pool lies between guard pages
//   region BYTES WIDTH FLOATING    fill the next part of the pool
//   real X | integer N             pass a number
//   reference N                    pass the address of a little-endian number
//   pointer OFFSET                 pass an address in the pool
//   rows OFFSET PITCH COUNT        pass a table of such addresses
//   descriptor OFFSET WIDTH FLOATING COMPLEX RANK (EXTENT STRIDE)...
//                                  pass an assumed-shape Fortran array
//   call SYMBOL                    run a function that takes the array of arguments
//   call-fortran SYMBOL            run a subroutine that takes each argument as a pointer
//
// Output lines:
//   start SYMBOL baseline|candidate
//   failure SYMBOL KIND: DETAIL
//   result SYMBOL TRACE_COUNT BASELINE_FLAGS
//   end FAILURE_COUNT
#include <ISO_Fortran_binding.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_POOL = 1 << 24, MAX_ITEMS = 128, MAX_ROWS = 1024 };
enum { COMPARED_FLAGS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
enum data { MIXED, POSITIVE, SMALL, SPECIAL, ZEROS, SPARSE, NANS };

union argument {
  long integer;
  double real;
  void *pointer;
};

struct region {
  long start, end, width;
  bool floating;
};

struct outcome {
  bool failed;
  int error, flags;
};

static char *pool, initial[MAX_POOL], baseline_pool[MAX_POOL];
static long pool_size, filled;
static uint64_t random_state;
static enum data data;
static struct region regions[MAX_ITEMS];
static union argument arguments[MAX_ITEMS];
static void *tables[MAX_ITEMS][MAX_ROWS];
static long referenced_values[MAX_ITEMS];
static CFI_CDESC_T(CFI_MAX_RANK) descriptors[MAX_ITEMS];
static int region_count, argument_count, call_timeout, failure_count;
static volatile long trace_count;
static jmp_buf escape;

// With `ignore-profitability`, a small inner nest starts a parallel region on every execution.
// To bound the run time, only this many executions in each call get threads.
enum { THREADED_RUNS = 200 };
static void (*set_threads)(int);

void tessera_trace(void) {
  trace_count = trace_count + 1;
  if (set_threads && trace_count == THREADED_RUNS)
    set_threads(1);
}

_Noreturn void fuzz_fail(void) { longjmp(escape, 1); }

#define EXIT_WITH_ERROR(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(2))
#define REPORT_FAILURE(symbol, format, ...) \
  (failure_count++, printf("failure %s " format "\n", symbol, __VA_ARGS__))

// SplitMix64.
static uint64_t draw_bits(void) {
  uint64_t z = random_state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

// Full mantissas, so that a change in the order of rounding shows.
static double draw_real(long width) {
  uint64_t bits = draw_bits();
  double sign = bits & 1 ? -1 : 1, magnitude = 0.25 + (double)(bits >> 11) * 0x1p-53;
  if (data == POSITIVE)
    return magnitude;
  if (data == SMALL)
    return sign * magnitude / 16;
  if (data == ZEROS && bits & 0x1e)
    return bits & 0x60 ? -0.0 : 0.0;
  if (data == SPARSE && !(bits & 0x6))
    return 0;
  if (data == NANS && !(bits & 0x3e))
    return NAN;
  if (data == SPECIAL && !(bits & 0x3e)) {
    double largest = width == 4 ? FLT_MAX : DBL_MAX;
    double tiny = width == 4 ? FLT_MIN : DBL_MIN;
    double specials[] = {INFINITY, INFINITY, INFINITY, 0, 0, NAN, largest, tiny / 4};
    return sign * specials[bits >> 6 & 7];
  }
  return sign * magnitude;
}

static uint64_t draw_integer(long width) {
  uint64_t bits = draw_bits(), top = (uint64_t)1 << (8 * width - 1);
  if (data == POSITIVE)
    return bits % 100;
  if (data == SMALL)
    return bits % 7 - 3;
  if (data == ZEROS)
    return bits % 16 == 0;
  if (data == SPECIAL)
    return (uint64_t[]){0, -1, top, top - 1}[bits & 3];
  return bits;
}

static long read_integer(void) {
  char word[32];
  if (scanf("%31s", word) != 1)
    EXIT_WITH_ERROR("the calls end early");
  return (long)strtoul(word, NULL, 10);
}

static void start_pool(void) {
  mprotect(pool, pool_size, PROT_NONE);
  pool_size = read_integer();
  random_state = read_integer();
  data = read_integer();
  // qemu rejects a length of zero.
  if (pool_size && mprotect(pool, pool_size, PROT_READ | PROT_WRITE))
    EXIT_WITH_ERROR("mprotect: %s", strerror(errno));
  filled = region_count = argument_count = 0;
}

static void fill_region(void) {
  struct region *region = &regions[region_count++];
  region->start = filled;
  region->end = filled + read_integer();
  region->width = read_integer();
  region->floating = read_integer();
  for (; filled < region->end; filled += region->width) {
    union { uint64_t integer; float narrow; double wide; } value;
    if (!region->floating)
      value.integer = draw_integer(region->width);
    else if (region->width == sizeof(float))
      value.narrow = (float)draw_real(region->width);
    else
      value.wide = draw_real(region->width);
    memcpy(initial + filled, &value, region->width);
  }
}

static void *read_rows(void **table) {
  long offset = read_integer(), pitch = read_integer(), count = read_integer();
  for (long row = 0; row < count; row++)
    table[row] = pool + offset + row * pitch;
  return table;
}

static void *read_descriptor(CFI_cdesc_t *descriptor) {
  descriptor->base_addr = pool + read_integer();
  long width = read_integer(), is_floating = read_integer(), is_complex = read_integer();
  descriptor->elem_len = is_complex ? 2 * width : width;
  descriptor->version = CFI_VERSION;
  descriptor->rank = read_integer();
  descriptor->attribute = CFI_attribute_other;
  if (is_complex)
    descriptor->type = width == 4 ? CFI_type_float_Complex : CFI_type_double_Complex;
  else if (is_floating)
    descriptor->type = width == 4 ? CFI_type_float : CFI_type_double;
  else if (width == 4)
    descriptor->type = CFI_type_int32_t;
  else
    descriptor->type = width == 1 ? CFI_type_int8_t : CFI_type_int16_t;
  for (CFI_dim_t *dim = descriptor->dim; dim < descriptor->dim + descriptor->rank; dim++) {
    dim->extent = read_integer();
    dim->sm = read_integer();
  }
  return descriptor;
}

// Passes 64 pointers. On the supported ABIs a callee ignores surplus arguments.
static void call_fortran(void *entry) {
#define REPEAT_4(f, n) f(n), f(n + 1), f(n + 2), f(n + 3)
#define REPEAT_16(f, n) REPEAT_4(f, n), REPEAT_4(f, n + 4), REPEAT_4(f, n + 8), REPEAT_4(f, n + 12)
#define REPEAT_64(f) REPEAT_16(f, 0), REPEAT_16(f, 16), REPEAT_16(f, 32), REPEAT_16(f, 48)
#define PARAMETER(n) void *
#define ARGUMENT(n) arguments[n].pointer
  ((void (*)(REPEAT_64(PARAMETER)))entry)(REPEAT_64(ARGUMENT));
}

static struct outcome run_kernel(void *library, const char *symbol, bool is_fortran) {
  void (*entry)(union argument *) = dlsym(library, symbol);
  if (!entry)
    EXIT_WITH_ERROR("%s", dlerror());
  memcpy(pool, initial, pool_size);
  set_threads = dlsym(library, "omp_set_num_threads");
  const char *threads = getenv("OMP_NUM_THREADS");
  if (set_threads && threads)
    set_threads(atoi(threads));
  alarm(call_timeout);
  feclearexcept(FE_ALL_EXCEPT);
  errno = trace_count = 0;
  if (setjmp(escape))
    return (struct outcome){true, errno, fetestexcept(COMPARED_FLAGS)};
  if (is_fortran)
    call_fortran(entry);
  else
    entry(arguments);
  return (struct outcome){false, errno, fetestexcept(COMPARED_FLAGS)};
}

static uint64_t get_canonical_bits(const char *element, const struct region *region) {
  uint64_t bits = 0;
  memcpy(&bits, element, region->width);
  uint64_t magnitude = UINT64_MAX >> (65 - 8 * region->width);
  uint64_t infinity = region->width == sizeof(float) ? 0x7f800000 : 0x7ff0000000000000;
  return region->floating && (bits & magnitude) > infinity ? magnitude : bits;
}

static void compare_memory(const char *symbol, int call) {
  if (!memcmp(baseline_pool, pool, pool_size))
    return;
  for (const struct region *region = regions; region < regions + region_count; region++)
    for (long offset = region->start; offset < region->end; offset += region->width) {
      uint64_t expected_bits = get_canonical_bits(baseline_pool + offset, region);
      uint64_t actual_bits = get_canonical_bits(pool + offset, region);
      if (expected_bits != actual_bits) {
        REPORT_FAILURE(symbol, "mismatch: call %d, byte %ld is %#lx, expected %#lx, initially %#lx",
                       call, offset, actual_bits, expected_bits,
                       get_canonical_bits(initial + offset, region));
        return;
      }
    }
}

static void compare_call(void *baseline, void *candidate, const char *symbol, bool is_fortran) {
  static char previous_symbol[64];
  static int call;
  call = strcmp(symbol, previous_symbol) ? 1 : call + 1;
  strcpy(previous_symbol, symbol);

  printf("start %s baseline\n", symbol);
  struct outcome expected = run_kernel(baseline, symbol, is_fortran);
  memcpy(baseline_pool, pool, pool_size);
  printf("start %s candidate\n", symbol);
  struct outcome actual = run_kernel(candidate, symbol, is_fortran);

  if (expected.failed != actual.failed)
    REPORT_FAILURE(symbol, "mismatch: call %d, only the %s fails a bounds check", call,
                   actual.failed ? "candidate" : "baseline");
  compare_memory(symbol, call);
  if (expected.error != actual.error)
    REPORT_FAILURE(symbol, "errno: call %d, %d, expected %d", call, actual.error, expected.error);
  int new_flags = actual.flags & ~expected.flags;
  if (new_flags)
    REPORT_FAILURE(symbol, "exception flag: call %d, new%s%s%s", call,
                   new_flags & FE_INVALID ? " invalid" : "",
                   new_flags & FE_DIVBYZERO ? " divide-by-zero" : "",
                   new_flags & FE_OVERFLOW ? " overflow" : "");
  printf("result %s %ld %d\n", symbol, trace_count, expected.flags);
}

static void *open_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    EXIT_WITH_ERROR("%s", dlerror());
  return library;
}

int main(int argc, char **argv) {
  if (argc != 4)
    EXIT_WITH_ERROR("usage: driver BASELINE.so CANDIDATE.so CALL_TIMEOUT_SECONDS < CALLS");
  setvbuf(stdout, NULL, _IOLBF, 0);
  call_timeout = atoi(argv[3]);
  void *baseline = open_library(argv[1]), *candidate = open_library(argv[2]);
  char *mapping = mmap(NULL, 3 * MAX_POOL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    EXIT_WITH_ERROR("mmap: %s", strerror(errno));
  pool = mapping + MAX_POOL;

  char command[16], word[64];
  while (scanf("%15s", command) == 1) {
    if (!strcmp(command, "pool"))
      start_pool();
    else if (!strcmp(command, "region"))
      fill_region();
    else if (!strcmp(command, "real") && scanf("%63s", word) == 1)
      arguments[argument_count++].real = strtod(word, NULL);
    else if (!strcmp(command, "integer"))
      arguments[argument_count++].integer = read_integer();
    else if (!strcmp(command, "pointer"))
      arguments[argument_count++].pointer = pool + read_integer();
    else if (!strcmp(command, "rows")) {
      void *table = read_rows(tables[argument_count]);
      arguments[argument_count++].pointer = table;
    } else if (!strcmp(command, "reference")) {
      long *value = &referenced_values[argument_count];
      *value = read_integer();
      arguments[argument_count++].pointer = value;
    } else if (!strcmp(command, "descriptor")) {
      void *descriptor = read_descriptor((CFI_cdesc_t *)&descriptors[argument_count]);
      arguments[argument_count++].pointer = descriptor;
    } else if (!strcmp(command, "call") && scanf("%63s", word) == 1)
      compare_call(baseline, candidate, word, false);
    else if (!strcmp(command, "call-fortran") && scanf("%63s", word) == 1)
      compare_call(baseline, candidate, word, true);
    else
      EXIT_WITH_ERROR("bad command: %s", command);
  }
  printf("end %d\n", failure_count);
  return failure_count > 0;
}
