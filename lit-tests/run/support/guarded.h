// Memory that ends where an inaccessible page begins, so that reading past it crashes.
#pragma once

#include <stddef.h>

// Every byte starts as 0xff, which makes each float or double a NaN.
void *guarded_allocate(size_t bytes);
void guarded_release(void *block);
