// A call inside a catch funclet needs the funclet bundle, or it becomes a trap.
// DEFINE: %{build} = %clangxx -O2 %tessera -S %s -o -
// RUN: %{build} --target=x86_64-pc-windows-msvc -march=x86-64-v3 \
// RUN:   | FileCheck %s --implicit-check-not=int3
// RUN: %{build} --target=aarch64-pc-windows-msvc -mllvm -tessera-options=parallel \
// RUN:   | FileCheck %s --implicit-check-not=brk
// CHECK: ?catch$
// CHECK-DAG: {{callq|bl}} {{.*}}acquire_scratch
// CHECK-DAG: {{callq|bl}} {{.*}}.tessera
// CHECK-DAG: {{callq|bl}} {{.*}}release_scratch
void fast_path();
void product(int n, double *C, const double *A, const double *B) {
  try {
    fast_path();
  } catch (...) {
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
      C[i * n + j] += A[i * n + k] * B[k * n + j];
  }
}
