// Shows clang-tidy the emulator's headers that no lab includes.
#include <cuda_runtime.h>

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <curand.h>
#include <curand_kernel.h>
#include <mma.h>
#include <nvtx3/nvtx3.hpp>
