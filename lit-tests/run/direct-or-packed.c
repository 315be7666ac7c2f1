// A contraction chooses at run time whether to pack, and only packing needs scratch memory.
// RUN: %build-kernel -mllvm -tessera-options=trace
// RUN: %link
// RUN: %t | FileCheck %s
#include "comparison.h"

int main(void) {
  // CHECK: tiny: traces=0 acquisitions=0 {{.*}} identical
  report_case("tiny", make_disjoint_layout(2, 2, 2), false);
  // CHECK-NEXT: small: traces=1 acquisitions=0 {{.*}} identical
  report_case("small", make_disjoint_layout(30, 33, 35), false);
  // CHECK-NEXT: few columns: traces=1 acquisitions=0 {{.*}} identical
  report_case("few columns", make_disjoint_layout(400, 4, 400), false);
  // CHECK-NEXT: large: traces=1 acquisitions=1 leaks=0 {{.*}} identical
  report_case("large", make_disjoint_layout(400, 400, 400), false);
}
