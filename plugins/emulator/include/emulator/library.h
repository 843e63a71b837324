// How a stand-in for a CUDA library does its work on the host.
#pragma once

#include "../cuda_runtime_api.h"

namespace gpulab::emulator {

// Runs a copy of `work` as one piece of the stream's work. It may touch device memory.
template <class Work>
GPULAB_INLINE cudaError_t library_call(cudaStream_t stream, const char* name, Work work) {
    return static_cast<cudaError_t>(gpulab_emulator_library_call(
        stream, name, [](void* held) { (*static_cast<Work*>(held))(); },
        [](void* held) { delete static_cast<Work*>(held); }, new Work(static_cast<Work&&>(work))));
}

// For such work that was not compiled by gpulab-emulator-cc. False, with a finding, if the range is
// not device memory.
inline bool reads(const void* memory, size_t bytes) {
    return gpulab_emulator_library_access(memory, bytes, 0) != 0;
}
inline bool writes(void* memory, size_t bytes) {
    return gpulab_emulator_library_access(memory, bytes, 1) != 0;
}

} // namespace gpulab::emulator
