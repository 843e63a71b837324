// The shared libraries that programs load.
#pragma once

#include <filesystem>
#include <set>
#include <span>

namespace gpulab::host {

// Those that the loader finds for these programs and plugins, under the names that they ask for.
// Throws MachineError.
std::set<std::filesystem::path> needed_libraries(std::span<const std::filesystem::path> files);

} // namespace gpulab::host
