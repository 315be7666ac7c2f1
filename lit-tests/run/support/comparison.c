#include "comparison.h"
#include "data.h"
#include "probe.h"
#include <stdio.h>

void run_reference(const struct problem *p);
void run_tessera(const struct problem *p);

static long max(long x, long y) { return x > y ? x : y; }

static uint64_t compute_digest(void (*kernel)(const struct problem *), struct layout l) {
  long length = max(l.c + l.m * l.n, max(l.a + l.m * l.k, l.b + l.k * l.n));
  struct array array = random_array(UNIFORM, length, 1, false);
  real *pool = array.data;
  // Scaled so that results which overlap an operand cannot all overflow to NaN.
  for (long i = 0; i < length; i++)
    pool[i] /= 64;

  struct problem p = new_problem(l.m, l.n, l.k);
  p.array[0] = pool + l.c, p.array[1] = pool + l.a, p.array[2] = pool + l.b;
  kernel(&p);

  struct summary summary = {0};
  summarise(&summary, array);
  release_array(pool);
  return summary.digest;
}

struct layout make_disjoint_layout(long m, long n, long k) {
  return (struct layout){m, n, k, .c = 0, .a = m * n, .b = m * n + m * k};
}

bool are_builds_identical(struct layout layout) {
  return compute_digest(run_reference, layout) == compute_digest(run_tessera, layout);
}

static bool should_mapping_fail;

static void call_tessera(const void *problem) { run_tessera(problem); }

static void run_probed(const struct problem *p) {
  probe_measure_request(call_tessera, p);
  probe_start(should_mapping_fail);
  run_tessera(p);
  probe_stop();
}

void report_case(const char *label, struct layout layout, bool mapping_fails) {
  printf("%s: ", label);
  should_mapping_fail = mapping_fails;
  bool same = compute_digest(run_reference, layout) == compute_digest(run_probed, layout);
  puts(same ? "identical" : "DIFFERENT");
}
