// If C shares even one element with an operand, the original loops run. The first build runs
// this contraction unpacked, and the second packs it.
// RUN: %build-kernel -mllvm -tessera-options='ignore-profitability;trace'
// RUN: %link
// RUN: %t | FileCheck %s
// RUN: %build-kernel -mllvm -tessera-options='ignore-profitability;trace;register-tile=4x8;cache-tile=8x8x16'
// RUN: %link
// RUN: %t | FileCheck %s
#include "comparison.h"

enum { M = 21, N = 37, K = 29, C = M * N, A = M * K, B = K * N, FAR = 4 * B };

static void report_offsets(const char *label, long c, long a, long b) {
  report_case(label, (struct layout){M, N, K, c, a, b}, false);
}

int main(void) {
  // CHECK: disjoint: traces=1 {{.*}} identical
  report_offsets("disjoint", 0, FAR, 2 * FAR);
  // CHECK-NEXT: touching: traces=1 {{.*}} identical
  report_offsets("touching", A, 0, A + C);
  // CHECK-NEXT: A is B: traces=1 {{.*}} identical
  report_offsets("A is B", 0, FAR, FAR);

  // CHECK-NEXT: C is A: traces=0 {{.*}} identical
  report_offsets("C is A", 0, 0, FAR);
  // CHECK-NEXT: C is B: traces=0 {{.*}} identical
  report_offsets("C is B", 0, FAR, 0);
  // CHECK-NEXT: C inside B: traces=0 {{.*}} identical
  report_offsets("C inside B", N + 1, FAR, 0);
  // CHECK-NEXT: C ends on A: traces=0 {{.*}} identical
  report_offsets("C ends on A", 0, C - 1, FAR);
  // CHECK-NEXT: C ends on B: traces=0 {{.*}} identical
  report_offsets("C ends on B", 0, FAR, C - 1);
  // CHECK-NEXT: A ends on C: traces=0 {{.*}} identical
  report_offsets("A ends on C", A - 1, 0, FAR);
  // CHECK-NEXT: B ends on C: traces=0 {{.*}} identical
  report_offsets("B ends on C", B - 1, FAR, 0);
}
