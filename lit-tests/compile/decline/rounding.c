// A nest is rejected if its results depend on a decision of LLVM's later passes that cannot be
// reproduced. The flags that each remark recommends remove the rejection.
// DEFINE: %{remarks} = -O2 %tessera -Rpass=tessera -Rpass-missed=tessera -fno-math-errno \
// DEFINE:   -S -emit-llvm %s -o %t.ll 2>&1

// RUN: %cc -DELEMENT= -fsanitize=thread -ffp-contract=fast %{remarks} | FileCheck %s --check-prefix=FUSION
// RUN: %cc -DELEMENT= -fsanitize=thread -ffp-contract=off %{remarks} | FileCheck %s --check-prefix=ACCEPTED

// DEFINE: %{sve} = %clang --target=aarch64-linux-gnu -mcpu=neoverse-v1 -fno-caret-diagnostics
// RUN: %{sve} -DELEMENT= %{remarks} | FileCheck %s --check-prefix=REDUCTION
// RUN: %{sve} -DELEMENT= -ffp-contract=off %{remarks} | FileCheck %s --check-prefix=ACCEPTED

// RUN: %cc -DELEMENT=exp -fveclib=libmvec %{remarks} | FileCheck %s --check-prefix=LIBRARY
// RUN: %cc -DELEMENT=exp %{remarks} | FileCheck %s --check-prefix=ACCEPTED

double exp(double);

void multiply_vector(long n, double y[restrict n], double A[n][n], double x[n]) {
  // FUSION: :[[@LINE+4]]:3: remark: nest left alone: LLVM's later passes decide which of its multiply-adds are fused
  // REDUCTION: :[[@LINE+3]]:3: remark: nest left alone: LLVM's vectoriser fuses only some terms of its dot product
  // LIBRARY: :[[@LINE+2]]:3: remark: nest left alone: {{.*}} go to the vector library, which has `llvm.exp.f64`
  // ACCEPTED: :[[@LINE+1]]:3: remark: {{.*}} [-Rpass=tessera]
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[i] += A[i][j] * ELEMENT(x[j]);
}
