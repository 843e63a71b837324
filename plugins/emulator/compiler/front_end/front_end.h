// Runs Clang, in this process, on one side of a source file.
#pragma once

#include "../unsupported.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace gpulab::emulator {

// LLVM's intermediate code, which nothing has optimised.
struct Code {
    Code();
    Code(Code&&) noexcept;
    Code& operator=(Code&&) noexcept;
    ~Code();

    std::unique_ptr<llvm::LLVMContext> context;
    std::unique_ptr<llvm::Module> module;
};

struct Parsed {
    Code code{};
    std::string messages{};
    std::vector<SourceError> errors{};
};

// `command` is as for clang++. Headers of the table's are not found in a CUDA Toolkit.
Parsed parse(const Arguments& command, const UnsupportedNames& unsupported);
Parsed preprocess(const Arguments& command, const UnsupportedNames& unsupported,
                  const std::string& output);
// Writes a precompiled header, which `parse` can be given with -include-pch.
Parsed precompile(const Arguments& command, const UnsupportedNames& unsupported,
                  const std::string& output);

} // namespace gpulab::emulator
