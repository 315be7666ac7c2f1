// The outlined function runs in the streaming mode of its parent, so it has no NEON instruction and
// the call does not switch modes. It gets no threads, which would start outside streaming mode.
// DEFINE: %{build} = %clang --target=aarch64-linux-gnu -march=armv9-a+sme -O2 -ffp-contract=off \
// DEFINE:   %tessera -mllvm -tessera-options='parallel;ignore-profitability' -S %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not=GOMP_
// RUN: %{build} -DSUFFIX=__arm_streaming -DPREFIX= | %{check} --implicit-check-not=smstop
// RUN: %{build} -DSUFFIX=__arm_streaming_compatible -DPREFIX= | %{check} --implicit-check-not=smstop
// RUN: %{build} -DSUFFIX= -DPREFIX=__arm_locally_streaming | %{check}
// CHECK:     {{^}}multiply.tessera:
// CHECK-NOT: {{fmul|fadd}} v{{[0-9]+}}.2d
// CHECK:     .size multiply.tessera
#include "kernels.h"

PREFIX KERNEL(multiply) SUFFIX { FOR(i, n) FOR(j, n) FOR(k, n) c[i][j] += a[i][k] * b[k][j]; }
