#include "data.h"
#include <float.h>
#include <math.h>
#include <string.h>

// Where `real` is an integer type, its values lie below this.
enum { ONE = _Generic((real)0, int: 8, default: 1) };

// The output function of SplitMix64.
static uint64_t mix_bits(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

static double convert_to_uniform(uint64_t bits) { return (double)(int64_t)bits * 0x1p-63; }

static real make_special(real value, uint64_t bits) {
  if (bits % 2 == 0)
    return value * 0;
  if (bits % 128 == 1)
    return value * INFINITY;
  if (bits % 128 == 3)
    return value * _Generic(value, float: FLT_MIN, default: DBL_MIN);
  return value;
}

struct problem new_problem(long m, long n, long k) {
  return (struct problem){.m = m, .n = n, .k = k, .alpha = 1.3, .beta = -0.7};
}

size_t size_in_bytes(struct array array) {
  static const size_t integer[] = {[INT8] = 1, [INT16] = 2, [INT32] = 4, [LETTER] = 1};
  return array.count * (array.kind < INT8 ? sizeof(real) : integer[array.kind]);
}

static void set_element(struct array array, long i, uint64_t bits, bool special_values) {
  if (array.kind == INT8 || array.kind == LETTER) {
    ((int8_t *)array.data)[i] = array.kind == LETTER ? bits % 4 : bits;
  } else if (array.kind == INT16) {
    ((int16_t *)array.data)[i] = (int)(bits % 1024) - 512;
  } else if (array.kind == INT32) {
    ((int32_t *)array.data)[i] = bits % 1024;
  } else {
    double uniform = convert_to_uniform(bits);
    real value = ONE * (array.kind == POSITIVE ? fabs(uniform) : uniform);
    ((real *)array.data)[i] = special_values ? make_special(value, mix_bits(bits)) : value;
  }
}

static double get_element(struct array array, long i) {
  switch (array.kind) {
  case INT8:
  case LETTER:
    return ((int8_t *)array.data)[i];
  case INT16:
    return ((int16_t *)array.data)[i];
  case INT32:
    return ((int32_t *)array.data)[i];
  default:
    return ((real *)array.data)[i];
  }
}

static void make_definite(long n, real *matrix) {
  for (long i = 0; i < n; i++) {
    matrix[i * n + i] += n + 1;
    for (long j = 0; j < i; j++)
      matrix[i * n + j] = matrix[j * n + i];
  }
}

struct array random_array(enum kind kind, long count, uint64_t seed, bool special_values) {
  struct array array = {kind, count};
  array.data = allocate_array(size_in_bytes(array));
  uint64_t start = mix_bits(seed);
  for (long i = 0; i < count; i++)
    set_element(array, i, mix_bits(start + i), special_values);
  if (kind == DEFINITE)
    make_definite(sqrt(count), array.data);
  return array;
}

void summarise(struct summary *summary, struct array array) {
  for (long i = 0; i < array.count; i++) {
    double value = isnan(get_element(array, i)) ? NAN : get_element(array, i);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    summary->digest = mix_bits(summary->digest ^ bits);
    summary->projection += value * convert_to_uniform(mix_bits(i));
    summary->squares += value * value;
  }
}
