// If a check inside a nest would fail, the original version runs, with the same partial result.
// RUN: %clangxx -O2 -I%S/support %tessera -mllvm -tessera-options=trace %s -o %t
// RUN: %t 2>/dev/null | FileCheck %s
#include "both.h"
#include <cassert>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <vector>

using Matrix = std::vector<double>;
using Kernel = void(long, Matrix &, const Matrix &, long);

static volatile int traces;
static sigjmp_buf aborted;

extern "C" void tessera_trace() { traces = traces + 1; }

BOTH(with_at, (long n, Matrix &c, const Matrix &a, long),
     FOR(i, n) FOR(j, n) FOR(k, n) c.at(i * n + j) += a.at(i * n + k) * a.at(k * n + j);)

BOTH(with_assert, (long n, Matrix &c, const Matrix &a, long size), FOR(i, n) FOR(j, n) FOR(k, n) {
  assert(i * n + j < size);
  c[i * n + j] += a[i * n + k] * a[k * n + j];
})

static const char *run_until_failure(Kernel *kernel, long n, Matrix &c, const Matrix &a) {
  if (sigsetjmp(aborted, true))
    return "aborted";
  try {
    kernel(n, c, a, c.size());
  } catch (const std::out_of_range &) {
    return "threw";
  }
  return "returned";
}

static void report_case(const char *label, Kernel *kernel, Kernel *reference, long missing) {
  const long n = 50;
  Matrix a(n * n), expected(n * n - missing), actual = expected;
  std::iota(a.begin(), a.end(), 0.1);
  run_until_failure(reference, n, expected, a);
  traces = 0;
  const char *end = run_until_failure(kernel, n, actual, a);
  std::printf("%s: traces=%d %s %s\n", label, traces, end,
              actual == expected ? "identical" : "DIFFERENT");
}

int main() {
  std::signal(SIGABRT, [](int) { siglongjmp(aborted, 1); });
  // CHECK: at: traces=1 returned identical
  report_case("at", with_at, with_at_reference, 0);
  // CHECK-NEXT: at, one short: traces=0 threw identical
  report_case("at, one short", with_at, with_at_reference, 1);
  // CHECK-NEXT: at, half: traces=0 threw identical
  report_case("at, half", with_at, with_at_reference, 1234);
  // CHECK-NEXT: assert: traces=1 returned identical
  report_case("assert", with_assert, with_assert_reference, 0);
  // CHECK-NEXT: assert, one short: traces=0 aborted identical
  report_case("assert, one short", with_assert, with_assert_reference, 1);
  // CHECK-NEXT: assert, half: traces=0 aborted identical
  report_case("assert, half", with_assert, with_assert_reference, 1234);
}
