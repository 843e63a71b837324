// A host compiler accepts much that nvcc does not, so nvcc is asked too where it is installed.
#pragma once

#include "options.h"

namespace gpulab::emulator {

// Throws CompileError if nvcc finds an error in the program, and otherwise returns any warning. An
// nvcc that is absent or does not work says nothing.
std::string check_with_nvcc(const Toolchain& toolchain, const Job& job, const SourceFile& source);

// Whether nvcc is installed and compiles the file, for a GPU with clusters unless the job names
// one.
bool nvcc_accepts(const Toolchain& toolchain, const Job& job, const SourceFile& source);

// Whether those two have started this process, because the nvcc that they found is this program.
bool is_asked_as_nvcc();

} // namespace gpulab::emulator
