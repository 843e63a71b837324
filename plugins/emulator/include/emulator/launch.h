// The forms of a launch that know the kernel's type.
#pragma once

#include "../cuda_runtime_api.h"

template <class... Params, class... Arguments>
GPULAB_INLINE cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config,
                                             void (*kernel)(Params...), Arguments&&... arguments) {
    return [&](Params... converted) __attribute__((always_inline)) {
        void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
        return cudaLaunchKernelExC(config, (const void*)kernel, addresses);
    }(static_cast<Arguments&&>(arguments)...);
}

#ifdef __CUDA__
// What Clang turns <<<>>> into: in host code, and in a kernel.
extern "C" {
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
cudaError_t cudaLaunchDevice(void* kernel, void* arguments, dim3, dim3, unsigned shared_bytes,
                             cudaStream_t);
}
#endif
