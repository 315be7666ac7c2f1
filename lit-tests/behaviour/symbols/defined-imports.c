// If the module defines a name that the optimised version would import, a remark says so.
// DEFINE: %{build} = %clang -O2 %tessera -Rpass-missed=tessera -S -emit-llvm %s -o %t.ll
// RUN: %{build} --target=x86_64-unknown-freebsd -DNAME=mmap 2>&1 | FileCheck %s -DNAME=mmap
// RUN: %{build} --target=x86_64-pc-windows-msvc -DNAME=VirtualFree 2>&1 \
// RUN:   | FileCheck %s -DNAME=VirtualFree
// CHECK: remark: {{.*}}`[[NAME]]`, but the program defines that name

// A name of the OpenMP runtime only switches threads off.
// RUN: %{build} -mllvm -tessera-options=parallel -DNAME=omp_get_thread_num
// RUN: FileCheck %s --check-prefix=SERIAL --implicit-check-not=GOMP_ < %t.ll
// SERIAL: define internal {{.*}} @multiply.tessera(
#include "kernels.h"

int NAME = 1;

KERNEL(multiply) { FOR(i, n) FOR(k, n) FOR(j, n) c[i][j] += a[i][k] * b[k][j]; }
