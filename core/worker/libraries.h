// Loads plugins and backends into this process, for good: unloading CUDA code is not safe.
#pragma once

#include <backend.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpulab::host {

// Both throw std::runtime_error with the cause.
const gpulab_plugin& load_plugin(const std::string& file);
const gpulab_backend& load_backend(const std::string& kind);

// In a worker. Names the first library of this plugin that has kernels from nvcc; empty if none
// has.
std::string load_and_find_nvcc_code(const std::string& plugin);
std::string nvcc_code_message(std::string_view library);

// The paths of all that this program, the emulator and these shared objects load, themselves
// included. The first is for a worker, and the second asks one. It throws MachineError.
std::set<std::string> load_libraries(const std::vector<std::string>& files);
std::set<std::filesystem::path> needed_libraries(const std::vector<std::string>& files);

} // namespace gpulab::host
