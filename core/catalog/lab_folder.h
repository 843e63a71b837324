// Builds a lab from its folder of sources, with CMake, so that its author writes no build files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpulab::host {

bool is_lab_folder(const std::filesystem::path& folder);

// It ends up in file names, CMake targets and case ids. Throws UsageError.
void check_lab_name(const std::string& name);

struct BuiltLabs {
    std::filesystem::path plugins;
    std::vector<std::string> names; // one, unless the folder's own CMakeLists.txt adds more
};

// Compiles what has changed, for the emulator and for this machine's GPUs. Throws UsageError, with
// the compiler's messages, or MachineError.
const BuiltLabs& build_lab_folder(const std::filesystem::path& folder);

} // namespace gpulab::host
