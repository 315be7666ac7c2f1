// A function that must not block never asks for scratch memory: its original loops run instead.
// RUN: %compare --untraced %s %clangxx -O2 -Wfunction-effects -fsanitize=realtime
// A small product needs none, and is still optimised.
// RUN: %compare %s %clangxx -O2 -Wfunction-effects -fsanitize=realtime -DSIDE=32
#include <cstdio>
#ifndef SIDE
#define SIDE 256
#endif
[[gnu::noinline]] void mix(int n, float *C, const float *A, const float *B) noexcept [[clang::nonblocking]] {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    C[i * n + j] += A[i * n + k] * B[k * n + j];
}
float A[SIDE * SIDE], B[SIDE * SIDE], C[SIDE * SIDE];
int main() { mix(SIDE, C, A, B); std::puts("done"); }
