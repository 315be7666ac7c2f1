// Any int pointer may point at errno, and then its accesses must stay in order with sqrt.
// RUN: %probed
// RUN: %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void roots(long n, double C[restrict n][n], double A[restrict n][n],
                                     int *error, int *restrict errors) {
  FOR(i, n) {
    FOR(j, n) {
      double sum = 0;
      FOR(k, n) sum += A[i][k] * A[k][j];
      C[i][j] = sqrt(sum);
    }
    errors[i] = *error;
    *error = 0;
  }
}

enum { N = 20, BAD_ROW = 5 };
static double A[N][N] = {[0][0] = 1, [BAD_ROW][0] = -1}, C[N][N];

__attribute__((optnone)) static void report_case(const char *label, int *error) {
  int errors[N];
  printf("%s: ", label);
  probe_start(false);
  *error = 0;
  roots(N, C, A, error, errors);
  probe_stop();
  FOR(i, N) if (errors[i]) printf("row %ld, ", i);
  puts("end");
}

int main(void) {
  int other;
  // CHECK: other: traces=1 {{.*}}runtime=none end
  report_case("other", &other);
  // CHECK-NEXT: errno: {{.*}}runtime=none row 5, end
  report_case("errno", &errno);
}
