// The built-in variables of a kernel. The compiler gives them their values.
#pragma once

#include "keywords.h"
#include "vectors.h"

extern const __device__ uint3 threadIdx;
extern const __device__ uint3 blockIdx;
extern const __device__ dim3 blockDim;
extern const __device__ dim3 gridDim;

constexpr int warpSize = 32;
