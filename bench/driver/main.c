// Runs one kernel on each case of the standard input, and prints a line of key=value pairs for it.
// A case is:  seconds special restore extents extent... arrays (kind length)...
// The results are those of the first call. Further calls, for about `seconds`, refine the time.
#include "data.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Copies of a small problem fill this many bytes, which any L1 cache holds.
enum { COPIED_BYTES = 24 << 10, MAX_COPIES = 256 };

struct input {
  struct problem problem;
  bool special_values;
  int arrays;
  struct array array[MAX_ARRAYS];
};

__attribute__((weak)) void prepare(const struct problem *p) {}
__attribute__((weak)) void finish(const struct problem *p) {}

static double get_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static struct input allocate_input(struct input in) {
  for (int a = 0; a < in.arrays; a++) {
    in.array[a] = random_array(in.array[a].kind, in.array[a].count, a + 1, in.special_values);
    in.problem.array[a] = in.array[a].data;
  }
  return in;
}

static void release_input(const struct input *in) {
  for (int a = 0; a < in->arrays; a++)
    release_array(in->array[a].data);
}

static double time_calls(const struct input *in, long stride, long calls) {
  double start = get_seconds();
  for (long call = 0; call < calls; call++)
    run(&in[call * stride].problem);
  return get_seconds() - start;
}

// Short calls are timed in batches, so that reading the clock does not count.
static double time_repeated_calls(const struct input *in, double budget) {
  double best = INFINITY;
  for (long calls = 1; budget > 0;) {
    double batch = time_calls(in, 0, calls);
    best = fmin(best, batch / calls);
    budget -= batch;
    if (batch < 1e-3)
      calls *= 2;
  }
  return best;
}

// For a kernel that overwrites its input. A batch calls it once on each of several fresh copies.
static double time_restored_calls(const struct input *in, double budget) {
  static struct input copy[MAX_COPIES];
  struct input original = allocate_input(*in);
  size_t bytes = 1;
  for (int a = 0; a < in->arrays; a++)
    bytes += size_in_bytes(in->array[a]);
  int copies = fmax(1, fmin(MAX_COPIES, COPIED_BYTES / bytes));
  for (int c = 0; c < copies; c++)
    copy[c] = c ? allocate_input(*in) : *in;

  double best = INFINITY;
  for (double end = get_seconds() + budget; get_seconds() < end;) {
    for (int c = 0; c < copies; c++)
      for (int a = 0; a < in->arrays; a++)
        memcpy(copy[c].array[a].data, original.array[a].data, size_in_bytes(in->array[a]));
    best = fmin(best, time_calls(copy, 1, copies) / copies);
  }

  for (int c = 1; c < copies; c++)
    release_input(&copy[c]);
  release_input(&original);
  return best;
}

static void run_case(struct input in, bool restore, double budget) {
  prepare(&in.problem);
  double seconds = time_calls(&in, 0, 1);
  finish(&in.problem);

  struct summary summary = {0};
  for (int a = 0; a < in.arrays; a++)
    summarise(&summary, in.array[a]);
  if (seconds < budget)
    seconds = fmin(seconds, restore ? time_restored_calls(&in, budget - seconds)
                                    : time_repeated_calls(&in, budget - seconds));
  printf("digest=%016" PRIx64 " direction=%.9g seconds=%.9g\n", summary.digest,
         summary.squares ? summary.projection / sqrt(summary.squares) : 0, seconds);
  fflush(stdout);
  release_input(&in);
}

static long read_bounded_integer(long maximum) {
  long value;
  if (scanf("%ld", &value) != 1 || value < 0 || value > maximum)
    exit(2);
  return value;
}

int main(void) {
  for (double budget; scanf("%lf", &budget) == 1;) {
    struct input in = {.problem = new_problem(0, 0, 0), .special_values = read_bounded_integer(1)};
    bool restore = read_bounded_integer(1);
    for (int e = 0, extents = read_bounded_integer(MAX_EXTENTS); e < extents; e++)
      in.problem.extent[e] = read_bounded_integer(INT32_MAX);
    in.arrays = read_bounded_integer(MAX_ARRAYS);
    for (int a = 0; a < in.arrays; a++) {
      in.array[a].kind = read_bounded_integer(LETTER);
      in.array[a].count = read_bounded_integer(INT64_MAX);
    }
    run_case(allocate_input(in), restore, budget);
  }
  return feof(stdin) ? 0 : 2;
}
