#pragma once

#include <driver_types.h>

namespace gpulab::emulator {

// In a call of the runtime API. Refuses what cudaLaunchKernel would.
void submit_kernel(cudaStream_t stream, const cudaKernelNodeParams& node);

} // namespace gpulab::emulator
