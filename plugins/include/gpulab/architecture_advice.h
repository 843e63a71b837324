// What to tell someone whose GPU finds no code for it in a plugin.
#pragma once

#include <initializer_list>
#include <string>

namespace gpulab::detail {

// `gpu` counts as in sm_86, `built` as in __CUDA_ARCH_LIST__ (860), and `toolkit` is CUDA's major
// version.
inline std::string architecture_advice(int gpu, std::initializer_list<int> built, int toolkit) {
    std::string text = "this GPU is sm_" + std::to_string(gpu) + ", and the code was built for";
    for (const int architecture : built) {
        text += " sm_" + std::to_string(architecture / 10);
    }
    if (gpu < 50) {
        return text + "; gpulab needs sm_50 or later, so use --device emulator";
    }
    if (gpu < 75 && toolkit >= 13) {
        return text + "; CUDA " + std::to_string(toolkit) +
               " cannot build for this GPU, so build with a CUDA Toolkit 12";
    }
    return text + "; build with -DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(gpu);
}

} // namespace gpulab::detail
