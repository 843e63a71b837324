#pragma once

#include "../../engine/launch.h"

#include <driver_types.h>

namespace gpulab::emulator {

// In a call of the runtime API. Refuses what cudaLaunchKernel would. The attributes of an
// `earlier` launch, such as its cluster, stay.
void submit_kernel(cudaStream_t stream, const cudaKernelNodeParams& node,
                   const Launch* earlier = nullptr);
// `extra` is a list of keys and values, of which one may be all the arguments in a row.
std::vector<void*> packed_arguments(const Kernel& kernel, void** extra);
// `arguments` lie as the kernel's parameters do.
cudaError_t launch_from_kernel(const void* function, const void* arguments, dim3 blocks,
                               dim3 threads, unsigned shared_bytes, cudaStream_t stream);

} // namespace gpulab::emulator
