#include "toolchain.h"

#include <fmt/format.h>
#include <start_process.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

namespace gpulab::emulator {
namespace {

// A compiler has one exit code for the program's faults and the machine's.
bool blames_machine(const std::string& output) {
    return std::ranges::any_of(
        std::array{"signal terminated program", "terminated with signal",
                   "command failed due to signal", "No space left on device", "Disk quota exceeded",
                   "File size limit exceeded", "File too large", "out of memory allocating",
                   "virtual memory exhausted", "internal compiler error"},
        [&](const char* sign) { return output.find(sign) != std::string::npos; });
}

std::filesystem::path own_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

// Returns the status that waitpid gives.
int run_logged(const Arguments& command, const std::string& log) try {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(log.c_str(), "we"),
                                                               std::fclose);
    const int output = file != nullptr ? fileno(file.get())
                                       : throw std::system_error(errno, std::generic_category());
    return wait_for_process(start_process(
        {.command = command, .descriptors = {{output, STDOUT_FILENO}, {output, STDERR_FILENO}}}));
} catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot run the C++ compiler '{}': {}; install g++, or set CXX", command[0],
                    error.code().message()));
}

} // namespace

Toolchain::Toolchain(Arguments compiler)
    : compiler_(std::move(compiler)), tree_(own_folder().parent_path().parent_path()) {
    if (compiler_.empty()) {
        const char* chosen = std::getenv("CXX");
        std::istringstream words(chosen != nullptr ? chosen : "");
        compiler_.assign(std::istream_iterator<std::string>(words), {});
        // CMake sets it to a path, which may have spaces.
        if (std::error_code absent; std::filesystem::is_regular_file(words.str(), absent)) {
            compiler_ = {words.str()};
        }
    }
    // A Makefile may name this program as the C++ compiler too.
    if (compiler_.empty() || compiler_[0].ends_with("gpulab-emulator-cc") ||
        compiler_[0].ends_with("nvcc")) {
        compiler_ = {"c++"};
    }
    // The compiler's messages are searched for English phrases.
    setenv("LC_ALL", "C", 1);
    const std::filesystem::path own = tree_ / "include/gpulab-emulator";
    const std::filesystem::path gcc = std::filesystem::path(run({{"-print-file-name=crtbegin.o"}}))
                                          .parent_path()
                                          .lexically_normal();
    header_flags_ = {"-resource-dir", own / "clang", "--gcc-install-dir=" + gcc.string(),
                     "-isystem",      own,           "-isystem",
                     own / "cccl",    "-isystem",    own.parent_path()};
    // A compiler from conda has a C library of its own.
    if (const std::filesystem::path root =
            gcc / "../../../.." / gcc.parent_path().filename() / "sysroot";
        exists(root)) {
        header_flags_.push_back("--sysroot=" + root.lexically_normal().string());
    }
    std::error_code absent;
    for (const std::filesystem::path& library :
         std::filesystem::directory_iterator(own / "libraries", absent)) {
        header_flags_.insert(header_flags_.end(), {"-isystem", library / "include"});
    }
}

const std::string& Toolchain::linker() const {
    return *std::find_if(compiler_.rbegin(), compiler_.rend() - 1,
                         [](const std::string& word) { return !word.starts_with('-'); });
}

std::string Toolchain::scratch(const char* extension) const {
    return folder_.path() / fmt::format("{}{}", files_++, extension);
}

std::string Toolchain::run(std::initializer_list<Arguments> parts) const {
    Arguments command = compiler_;
    for (const Arguments& part : parts) {
        command.insert(command.end(), part.begin(), part.end());
    }
    return run_tool(command);
}

std::string Toolchain::run_tool(const Arguments& command) const {
    const std::string log = scratch(".log");
    const int status = run_logged(command, log);
    std::string output = read_text(log);
    if (WIFSIGNALED(status)) {
        throw std::runtime_error(
            fmt::format("'{}' was stopped by signal {}", command[0], WTERMSIG(status)));
    }
    // A full disk may have had no room for the message either.
    if (status != 0 && (output.empty() || blames_machine(output))) {
        throw std::runtime_error(
            fmt::format("'{}' could not finish on this machine\n{}", command[0], output));
    }
    if (status != 0) {
        throw CompileError(output);
    }
    return output;
}

std::filesystem::path toolkit_folder() {
    return own_folder() / "toolkit";
}

std::string read_text(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

std::string write_text(const std::string& path, std::string_view text) {
    if (!(std::ofstream(path) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
    return path;
}

void become(Arguments command) {
    execvp(command[0].c_str(), as_c_strings(command).data());
    throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
}

} // namespace gpulab::emulator
