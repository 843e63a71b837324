// CUDA's keywords, for a host compiler.
#pragma once

#if defined(GPULAB_EMULATOR_CC)
// gpulab-emulator-cc looks for these words after preprocessing, and replaces them itself.
#define __host__ __host__
#define __device__ __device__
#define __global__ __global__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#elif defined(__CUDA__)
// Clang reads the source as CUDA, which is how kernels are linted.
#define __host__
#define __device__
#define __global__ __attribute__((global))
#define __shared__ static
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#else
// Plain host code, which may share headers with kernels.
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __grid_constant__
#define __maxnreg__(registers)
#define __forceinline__ inline
#define __inline_hint__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
#define CUDARTAPI
#define CUDART_CB

// Empty, so that libstdc++'s own __attribute__((__noinline__)) stays valid.
#define __noinline__

// Inlined at any optimisation level, so that a finding can name the caller's line.
#define GPULAB_INLINE inline __attribute__((always_inline))

#ifdef __cplusplus

namespace gpulab::emulator {

// A CUDA file is compiled twice. In one copy, every load and store is announced to the emulator.
#ifdef GPULAB_EMULATOR_CC
// A broken promise of restrict goes unnoticed on a GPU more often than it would here.
#define __restrict__
constexpr bool is_watched = __gpulab_is_watched__;
#else
constexpr bool is_watched = false;
#endif

// As a defaulted last parameter, the place of the call.
struct Site {
    const char* file;
    int line;
    constexpr Site(const char* in = __builtin_FILE(), int at = __builtin_LINE())
        : file(in), line(at) {}
};

} // namespace gpulab::emulator

#define GPULAB_SITE gpulab::emulator::Site site = {}

#endif
