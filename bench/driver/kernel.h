// The interface between a kernel file and the driver. kernel.inc is the same for Fortran.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef REAL real;

enum { MAX_EXTENTS = 8, MAX_ARRAYS = 8 };

struct problem {
  // In the order of the kernel's `extents` setting, which is "m n k" by default.
  union {
    long extent[MAX_EXTENTS];
    struct {
      long m, n, k;
    };
  };
  real alpha, beta;
  // In the order of the kernel's `arrays` setting.
  void *array[MAX_ARRAYS];
};

// The timed call.
void run(const struct problem *p);

// Optional and not timed: move the arrays into the kernel's own data structures, and back.
void prepare(const struct problem *p);
void finish(const struct problem *p);

static inline real *elements(const struct problem *p, int index) { return (real *)p->array[index]; }

// Compiles a function as if its callers were in another file.
#define KERNEL __attribute__((noinline, used)) static

#ifdef __cplusplus
}
#endif
