// Forty remainder tests in one nest exhaust the compile budget, which leaves the function unchanged.
// DEFINE: %{cc} = %clang --target=x86_64-linux-gnu -O3 -march=x86-64-v3 -S -emit-llvm %s
// RUN: %{cc} %tessera -Rpass-missed=tessera -o %t.ll 2>&1 | FileCheck %s
// RUN: not grep tessera-generated %t.ll
// CHECK: remark: {{.*}}{{budget|past the limit}}

#define ADD(k, divisor)                                                                            \
  if ((i * (k + 1) + j) % divisor == 1)                                                            \
    a[j + k] += b[i * m + j];
#define ADD_EIGHT(k)                                                                               \
  ADD(k, 3) ADD(k + 1, 5) ADD(k + 2, 7) ADD(k + 3, 11)                                             \
  ADD(k + 4, 13) ADD(k + 5, 17) ADD(k + 6, 19) ADD(k + 7, 23)

void scatter(int n, int m, float *a, float *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      ADD_EIGHT(0) ADD_EIGHT(8) ADD_EIGHT(16) ADD_EIGHT(24) ADD_EIGHT(32)
    }
}
