// RISC-V and POWER need `signext` on each int argument of the functions that generated code imports.
// DEFINE: %{build} = %clang -O2 %tessera -mllvm -tessera-options=parallel -S -emit-llvm %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not='call void @GOMP_parallel'
// RUN: %{build} --target=riscv64-linux-gnu | %{check}
// RUN: %{build} --target=powerpc64le-linux-gnu | %{check}
// CHECK-COUNT-3: call void @GOMP_parallel({{.*}}, i32 signext {{[^,]*}}, i32 signext 0)

// RUN: %{build} --target=riscv64-unknown-freebsd | FileCheck %s --check-prefix=BSD
// BSD: call ptr @mmap({{.*}}, i32 signext 3, i32 signext 4098, i32 signext -1, i64 0)

// A math function with another calling convention is never called with the default one. clang
// ignores a convention on a built-in function, so it is edited into the IR.
// RUN: %clang -O2 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - \
// RUN:   | sed 's/double @erf/preserve_mostcc &/' | %opt -passes=tessera -S \
// RUN:   | FileCheck %s --check-prefix=CONVENTION --implicit-check-not='call double @erf'
// CONVENTION: call preserve_mostcc double @erf(
#include "kernels.h"

double erf(double);

KERNEL(layer) {
  FOR(i, n) FOR(j, n) {
    double sum = 0;
    FOR(k, n) sum += a[i][k] * b[k][j];
    c[i][j] = erf(sum);
  }
}
