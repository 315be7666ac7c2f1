// The outlined loops have a subprogram of their own, and keep the line of the statement.
// RUN: %ir -g %s > %t.ll
// RUN: %opt -passes='tessera,verify' -S %t.ll | FileCheck %s
// RUN: %opt -passes='tessera<parallel>,verify' -S %t.ll | FileCheck %s
// RUN: %cc -O2 -g -fopenmp %tessera -fverify-intermediate-code -c %s -o %t.o
// RUN: llvm-dwarfdump --verify %t.o

// CHECK:     call void @product.tessera({{.*}}), !dbg
// CHECK:     define internal void @product.tessera({{.*}} !dbg ![[#SCOPE:]]
// CHECK:     call <4 x double> @llvm.fma.v4f64({{.*}}), !dbg ![[#AT:]]
// CHECK-DAG: ![[#SCOPE]] = distinct !DISubprogram(
void product(long n, double C[n][n], double A[n][n], double B[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        // CHECK-DAG: ![[#AT]] = !DILocation(line: [[@LINE+1]],
        C[i][j] += A[i][k] * B[k][j];
}
