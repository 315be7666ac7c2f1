// Defines a function twice: `name`, and `name_reference`, which is not optimised.
#pragma once

#define BOTH(name, parameters, ...)                                                                \
  __attribute__((noinline)) void name parameters { __VA_ARGS__ }                                   \
  __attribute__((noinline, optnone)) void name##_reference parameters { __VA_ARGS__ }

#define FOR(i, n) for (long i = 0; i < n; i++)
