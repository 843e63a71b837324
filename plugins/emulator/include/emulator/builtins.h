// The built-in variables of a kernel.
#pragma once

#include "keywords.h"
#include "vectors.h"

#include <type_traits>

namespace gpulab::emulator {

// Reading a constant is not announced. But an unwatched kernel is inlined into the loop over its
// threads, where the index must be seen to change.
using ThreadIndex = std::conditional_t<is_watched, const uint3, uint3>;

} // namespace gpulab::emulator

#define GPULAB_THREAD_LOCAL                                                                        \
    extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread

// Variables and not macros, because host code often has its own `dim3 blockDim`. The sizes convert
// to dim3, whose constructor would keep the compiler from seeing them as constants.
GPULAB_THREAD_LOCAL gpulab::emulator::ThreadIndex threadIdx __asm__("gpulab_emulator_thread_index");
GPULAB_THREAD_LOCAL const uint3 blockIdx __asm__("gpulab_emulator_block_index");
GPULAB_THREAD_LOCAL const uint3 blockDim __asm__("gpulab_emulator_block_size");
GPULAB_THREAD_LOCAL const uint3 gridDim __asm__("gpulab_emulator_grid_size");

constexpr int warpSize = 32;
