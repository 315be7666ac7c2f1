// A remark at the nest gives the reason, and the line of the instruction that causes it.
// RUN: %cc -O2 %tessera -Rpass=tessera -Rpass-missed=tessera -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=packed

double unknown(double), log(double);

void volatile_load(long n, double C[n][n], double A[n][n], volatile double B[n][n]) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: it has a volatile access (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void atomic_load(long n, double C[n][n], double A[n][n], _Atomic long B[n][n]) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: it has an atomic operation (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void unknown_call(long n, double C[n][n], double A[n][n], double B[n][n]) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: it calls `unknown`, whose effects are unknown; let it be inlined (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += unknown(A[i][k]) * B[k][j];
}

void sets_errno(long n, double C[n][n], double A[n][n], double B[n][n]) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: the order of its writes to errno matters: `log` can set two values; try -fno-math-errno (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += log(A[i][k]) * B[k][j];
}

void indirect(long n, double C[n][n], double A[n][n], double B[n][n], long *row) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: a subscript of argument 4 is indirect (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[row[k]][j];
}

void wide_type(long n, double C[n][n], double A[n][n], long double B[n][n]) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: the type `x86_fp80` is not modelled (line [[@LINE+4]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void bound_from_data(long n, double C[n][n], double A[n][n], double B[n][n], long *length) {
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: a loop bound is not affine: it depends on a load in the nest (line [[@LINE+3]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < length[j]; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void strict(long n, double C[n][n], double A[n][n], double B[n][n]) {
#pragma STDC FENV_ACCESS ON
  // CHECK: reasons.c:[[@LINE+1]]:3: remark: nest left alone: it uses strict floating point
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
