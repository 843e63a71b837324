// The kernels and variables of the loaded CUDA files. A file's PTX is read when it is first needed.
#pragma once

#include "../engine/launch.h"
#include "../engine/load.h"

#include <emulator/abi.h>

namespace gpulab::emulator {

// Takes what the kernel's name stands for in host code. Null if that is no kernel.
Kernel* find_kernel(const void* function);

// For PTX that a program brings itself. It throws ptx::SyntaxError.
const Module& add_ptx(std::string text);

// Whether a file asks that everything be checked, as a student's solution does.
bool has_always_checked_file();

// Back to how they were when the program started.
void reset_kernels_and_variables();

// Gives the variable that starts there its first value, unless it has had that.
void prepare_variable_at(std::uintptr_t address);

} // namespace gpulab::emulator
