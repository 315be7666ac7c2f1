// Each kind of remark has its own flag, and there is no output without one.
// DEFINE: %{build} = %cc -O2 %tessera -c %s -o %t.o \
// DEFINE:   -mllvm -tessera-options='register-tile=4x8;cache-tile=96x256x512'
// DEFINE: %{check} = FileCheck %s --implicit-check-not=remark:
// RUN: %{build} 2>&1 | count 0
// RUN: %{build} -Rpass=tessera 2>&1 | %{check} --check-prefix=PASSED
// RUN: %{build} -Rpass-missed=tessera 2>&1 | %{check} --check-prefix=MISSED
// RUN: %{build} -Rpass-analysis=tessera 2>&1 | %{check} --check-prefix=ANALYSIS
// RUN: %{build} -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   -foptimization-record-passes=tessera
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml

void product(long n, double C[n][n], double A[n][n], double B[n][n]) {
  // PASSED: remarks.c:[[@LINE+2]]:3: remark: product packed in 96x256x512 blocks with 4x8 register tiles
  // ANALYSIS: remarks.c:[[@LINE+1]]:3: remark: the original loops run if {{.*}} overlap
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void scale(long n, double *A) {
  // MISSED: remarks.c:[[@LINE+1]]:3: remark: nest left alone: no transformation would make it faster: it is a single loop
  for (long i = 0; i < n; i++)
    A[i] *= 2;
}

// RECORD:      --- !Passed
// RECORD-NEXT: Pass: tessera
// RECORD-NEXT: Name: Optimised
// RECORD:      Function: product
// RECORD:      --- !Analysis
// RECORD-NEXT: Pass: tessera
// RECORD-NEXT: Name: Conditions
// RECORD:      --- !Missed
// RECORD-NEXT: Pass: tessera
// RECORD-NEXT: Name: LeftAlone
// RECORD:      Function: scale
