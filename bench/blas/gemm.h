#pragma once

#include "kernel.h"
#include <cblas.h>

#define gemm _Generic((real)0, float: cblas_sgemm, double: cblas_dgemm)
