// The GPU that times are estimated for.
#pragma once

#include <gpu_figures.h>

#include <filesystem>
#include <string>

namespace gpulab::host {

inline constexpr const char* default_gpu = "h100";

// A name that gpulab ships, or the path of a file. Throws UsageError.
GpuFigures read_gpu(const std::string& name = default_gpu);

// For the emulator.
std::string gpu_json(const GpuFigures& gpu);

} // namespace gpulab::host
