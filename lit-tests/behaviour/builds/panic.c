// A panic during code generation leaves the module as it was, and becomes a remark.
// DEFINE: %{flags} =
// DEFINE: %{build} = %clang -O2 %{flags} -S -emit-llvm %s
// DEFINE: %{check} = %{build} -o %t.expected.ll \
// DEFINE:   && %{build} %tessera -mllvm -tessera-options='inject-panic;trace' -o %t.ll \
// DEFINE:   && diff %t.expected.ll %t.ll
// RUN: %{check}
// REDEFINE: %{flags} = -fopenmp -g
// RUN: %{check}
// REDEFINE: %{flags} = --target=aarch64-pc-windows-msvc -fopenmp
// RUN: %{check}

// RUN: %clang -O2 %tessera -mllvm -tessera-options=inject-panic -Rpass-missed=tessera -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=panicked
// CHECK-COUNT-2: remark: {{.*}}internal error: the option inject-panic is set
#include "kernels.h"

DEFINE_PRODUCT(multiply)

KERNEL(column_norms) {
  FOR(j, n) {
    double sum = 0;
    FOR(i, n) sum += a[i][j] * a[i][j];
    c[0][j] = __builtin_sqrt(sum);
  }
}
