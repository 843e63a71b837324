#pragma once

#include <driver_types.h>

namespace gpulab::emulator {

// In a call of the runtime API. Refuses what cudaLaunchKernel would.
void submit_kernel(cudaStream_t stream, const cudaKernelNodeParams& node);
// `arguments` lie as the kernel's parameters do.
cudaError_t launch_from_kernel(const void* function, const void* arguments, dim3 blocks,
                               dim3 threads, unsigned shared_bytes, cudaStream_t stream);

} // namespace gpulab::emulator
