// An exception unwinds past generated code, and one from a nest leaves the same partial result.
// RUN: %same %clangxx -O2 %s
// RUN: FileCheck %s < %t.tessera.out
// CHECK:      traced
// CHECK:      destroyed
// CHECK-NEXT: caught after
// CHECK:      destroyed
// CHECK-NEXT: caught vector
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <vector>

using Matrix = std::vector<double>;

struct Noisy {
  ~Noisy() { std::puts("destroyed"); }
};

[[gnu::noinline]] void multiply_then_throw(size_t n, Matrix &c, const Matrix &a) {
  Noisy noisy;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
  throw std::runtime_error("after");
}

[[gnu::noinline]] void multiply_checked(size_t n, Matrix &c, const Matrix &a) {
  Noisy noisy;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * a.at(k * n + j);
}

void run_and_catch(void multiply(size_t, Matrix &, const Matrix &), size_t n, size_t missing) {
  Matrix a(n * n), c(n * n - missing);
  std::iota(a.begin(), a.end(), 0.1);
  try {
    multiply(n, c, a);
  } catch (const std::exception &error) {
    std::printf("caught %s\n", error.what());
  }
  std::printf("%a\n", std::accumulate(c.begin(), c.end(), 0.0));
}

int main() {
  run_and_catch(multiply_then_throw, 150, 0);
  run_and_catch(multiply_checked, 150, 1000);
}
