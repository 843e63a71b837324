// Compiles a student's file into a module that a plugin can load.
#pragma once

#include "check/sources.h"
#include "model/device.h"

namespace gpulab::host {

struct Build {
    std::optional<std::filesystem::path> module; // absent if the file has errors
    std::string messages;                        // the compiler's errors or warnings
};

// Uses nvcc for a GPU of this very architecture, or else the emulator's compiler, and the cache.
// Throws MachineError if it is the compiler that is at fault, and Interrupted.
Build compile(const Sources& sources, const Capabilities& device);

// The line that says what is wrong.
std::string first_error(const std::string& messages);

} // namespace gpulab::host
