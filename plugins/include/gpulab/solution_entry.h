// `gpulab check` puts this before a student's file, and on a GPU has the linker send the lab's call
// of `solve` through it, with --wrap.
//
// Each shared object has its own copy of the CUDA runtime, and so its own last error: a launch
// that failed unnoticed can be seen from here and from nowhere else.
#pragma once

// The emulator reports such errors itself, and these headers would double the time to compile.
#ifndef GPULAB_EMULATOR
#include <gpulab/variant.h>

#include <cuda_runtime.h>

#include <string>

struct Problem;

extern "C" void __real__Z5solveRK7Problem(const Problem& problem);

extern "C" void __wrap__Z5solveRK7Problem(const Problem& problem) {
    __real__Z5solveRK7Problem(problem);
    // Only a warning, because a right answer may leave an error behind, as an empty grid does.
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
        const std::string message = std::string("a launch or a CUDA call failed with ") +
                                    cudaGetErrorName(error) + " (" + cudaGetErrorString(error) +
                                    "), and solve did not check it";
        gpulab::detail::services->warn(
            "ignored_error", message.c_str(),
            "Check what each CUDA call returns, and cudaGetLastError() after a launch.");
    }
}
#endif
