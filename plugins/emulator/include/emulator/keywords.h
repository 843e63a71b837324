/* CUDA's keywords. */
#pragma once

#ifdef __CUDA__
/* nvcc has pragmas of its own, which -Wall would warn of. */
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
/* Clang has no managed variables in CUDA, so gpulab-emulator-cc looks for this mark. */
#define __managed__ __attribute__((device, annotate("managed")))
#ifdef GPULAB_EMULATOR_CC
#define __shared__ __attribute__((gpulab_shared))
#else /* as for clang-tidy */
#define __shared__ __attribute__((shared))
#endif
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((annotate("cluster", __VA_ARGS__)))
/* The functions between these two are for both the host and the device. */
#define GPULAB_BOTH_SIDES_BEGIN _Pragma("clang force_cuda_host_device begin")
#define GPULAB_BOTH_SIDES_END _Pragma("clang force_cuda_host_device end")
#else
/* Plain host code, which may share headers with kernels. */
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
/* Empty, so that libstdc++'s own __attribute__((__noinline__)) stays valid. */
#define __noinline__
#define GPULAB_BOTH_SIDES_BEGIN
#define GPULAB_BOTH_SIDES_END
#endif

#define __maxnreg__(registers)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define CUDARTAPI
#define CUDART_CB

/* Inlined at any optimisation level, so that a finding can name the caller's line. */
#define GPULAB_INLINE inline __attribute__((always_inline))
