// A team is no larger than OMP_THREAD_LIMIT, and the runtime prints no warning.
// RUN: export OMP_THREAD_LIMIT=2
// RUN: %compare-with-libomp
// RUN: %compare-with-libgomp
#include "threads.h"

int main(void) { return !run_product(2); }
