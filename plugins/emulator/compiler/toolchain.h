// Runs the host's C++ compiler, which links, and other tools, in a scratch folder that goes when
// this object does.
#pragma once

#include <temporary_folder.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpulab::emulator {

using Arguments = std::vector<std::string>;

// A tool refused the program. The text is all that it said.
struct CompileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Several threads may use it at once.
class Toolchain {
public:
    // With no compiler it takes $CXX, which may be several words, or else c++.
    explicit Toolchain(Arguments compiler);

    // Where Clang finds the emulator's headers, its own, and the C++ library of that compiler.
    const Arguments& header_flags() const { return header_flags_; }
    // The build tree or installed tree that this program is part of.
    const std::filesystem::path& tree() const { return tree_; }
    // The compiler, without a wrapper such as ccache before it or flags after it.
    const std::string& linker() const;
    // A new name with this ending.
    std::string scratch(const char* extension) const;

    // These return what was printed.
    std::string run(std::initializer_list<Arguments> parts) const;
    std::string run_tool(const Arguments& command) const;

private:
    Arguments compiler_;
    TemporaryFolder folder_;
    std::filesystem::path tree_;
    mutable std::atomic<unsigned> files_ = 0;
    Arguments header_flags_;
};

// It has the shape of a CUDA Toolkit, and leads to the emulator.
std::filesystem::path toolkit_folder();

std::string read_text(const std::filesystem::path& path);
// Returns the path.
std::string write_text(const std::string& path, std::string_view text);
[[noreturn]] void become(Arguments command);

} // namespace gpulab::emulator
