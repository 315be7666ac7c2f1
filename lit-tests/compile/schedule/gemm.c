// The copies are statements. Scaling, packing and the macro-kernel each run under a parallel loop,
// inside a sequential tile loop over k.
// RUN: %ir %s | %opt -disable-output \
// RUN:   -passes='print<tessera-ast;parallel;register-tile=4x8;cache-tile=96x256x512>' \
// RUN:   | FileCheck %s --strict-whitespace

void gemm(double alpha, double beta, double C[1056][1056], double A[1056][1024],
          double B[1024][1056]) {
  for (int i = 0; i < 1056; i++) {
    for (int j = 0; j < 1056; j++)
      C[i][j] *= beta;
    for (int k = 0; k < 1024; k++)
      for (int j = 0; j < 1056; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}

// The tile loop over k.
// CHECK:      #pragma minimal dependence distance: 1
// CHECK-NEXT: {{^}}[[IN_K: *]]for ([[K:c[0-9]]] = 0; [[K]] <= 3; [[K]] += 1)

// A closing brace at a parallel loop's own indentation would end it. alpha is applied in packing.
// CHECK:      #pragma omp parallel for
// CHECK-NEXT: {{^}}[[LOOP: *]]for (
// CHECK-NOT:  {{^}}[[LOOP]]}
// CHECK:        CopyA{{[0-9]+}}: PackedA{{.*}} = fmul(%alpha, A1[

// CHECK-NOT:  {{^}}[[IN_K]]}
// CHECK:      #pragma omp parallel for
// CHECK-NEXT: {{^}}[[LOOP: *]]for (
// CHECK-NOT:  {{^}}[[LOOP]]}
// CHECK:        CopyB{{[0-9]+}}: PackedB{{.*}} = A2[

// The macro-kernel scales each tile of C in the first tile of k.
// CHECK-NOT:  {{^}}[[IN_K]]}
// CHECK:      #pragma omp parallel for
// CHECK-NEXT: {{^}}[[LOOP: *]]for (
// CHECK-NOT:  {{^}}[[LOOP]]}
// CHECK:        if ([[K]] == 0)
// CHECK:          #pragma simd
// CHECK:            S0: A0[{{.*}}] = fmul(%beta, A0[
// CHECK-NOT:  {{^}}[[LOOP]]}
// CHECK:        // register tile 4x8
// CHECK:          #pragma unroll
// CHECK:          #pragma simd
// CHECK:            S1: A0[{{.*}}] = fma(PackedA{{.*}}, PackedB{{.*}}, A0[
