// Under `identity`, no rewrite reorders statement instances or changes storage.
// RUN: %ir %s > %t.ll
// RUN: %opt -passes='print<tessera-scop;parallel>' -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: %opt -passes='print<tessera-scop;parallel;identity>' -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefixes=CHECK,IDENTITY \
// RUN:     --implicit-check-not='{{(Save|Keep|Start|Join)[SA][0-9]}}' \
// RUN:     --implicit-check-not='{{S[0-9]+in[0-9]}}'

// CHECK-LABEL: unskew
// DEFAULT: A0[-c0, c1{{.*}}] = fma(
// IDENTITY: A0[c1, c0{{.*}}] = fma(
void unskew(long n, double T[restrict n][n]) {
  for (long length = 1; length < n; length++)
    for (long i = 0; i < n - length; i++)
      for (long k = i; k < i + length; k++)
        T[i][i + length] += T[i][k] * T[k + 1][i + length];
}

// CHECK-LABEL: copy_in
// DEFAULT: SaveS0a:
// IDENTITY: S0: A0[c1, c2] = fma(
void copy_in(long n, double A[restrict n][n]) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        A[i][j] += A[i][k] * A[k][j];
}

// CHECK-LABEL: split_index_set
// DEFAULT: S0in{{[0-9]+}}:
// IDENTITY: S0:
void split_index_set(long n, double B[restrict n][n], double A[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      B[i][j] = A[i][j] + A[i][j + 1 < n ? j + 1 : n - 1];
}

// CHECK-LABEL: privatise_reduction
// DEFAULT: StartS{{[0-9]+}}:
// IDENTITY: = add(
void privatise_reduction(long n, long *restrict total, long A[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      *total += A[i][j];
}

// CHECK-LABEL: expand_array
// DEFAULT: KeepA{{[0-9]+}}:
// IDENTITY: S0: A{{[0-9]+}}[c1] =
void expand_array(long n, double *restrict row, double A[restrict n][n]) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      row[j] = -A[i][j];
    for (long j = 0; j < n; j++)
      A[i][j] = 2 * row[n - 1 - j];
  }
}
