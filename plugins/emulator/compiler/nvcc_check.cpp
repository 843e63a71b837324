#include "nvcc_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace gpulab::emulator {
namespace {

constexpr const char* asking_variable = "GPULAB_ASKS_NVCC";

// CUDA 13 has dropped or changed these, which most courses' code was written with.
constexpr std::string_view older_names[] = {"clockRate",
                                            "memoryClockRate",
                                            "computeMode",
                                            "deviceOverlap",
                                            "kernelExecTimeoutEnabled",
                                            "maxTexture1DLinear",
                                            "singleToDoublePrecisionPerfRatio",
                                            "cooperativeMultiDeviceLaunch",
                                            "cudaThread",
                                            "cudaMemPrefetchAsync",
                                            "cudaMemAdvise",
                                            "cudaMemLocation",
                                            "cudaGraphAddDependencies",
                                            "cudaStreamGetCaptureInfo",
                                            "cudaGraphGetEdges"};

// nvcc's errors in the form that other compilers use. Each is followed by its source line.
std::string errors_in(const std::string& output, std::string& warnings) {
    std::string errors;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
        // file(12): error #20: message
        const std::size_t close = line.find("): error");
        const std::size_t open = line.rfind('(', close);
        const std::size_t colon = line.find(": ", close + 2);
        if (close == std::string::npos || open == std::string::npos || colon == std::string::npos) {
            continue;
        }
        std::string code;
        std::getline(lines, code);
        const bool is_older = std::ranges::any_of(older_names, [&](std::string_view name) {
            return (line + code).find(name) != std::string::npos;
        });
        (is_older ? warnings : errors) += fmt::format(
            "{}:{}: {}: {}\n", line.substr(0, open), line.substr(open + 1, close - open - 1),
            is_older ? "warning: this needs another version of CUDA than the installed one"
                     : "error: nvcc refuses this",
            line.substr(colon + 2));
    }
    return errors;
}

Arguments nvcc_command(const Toolchain& toolchain, const Job& job, const SourceFile& source,
                       const char* action, const std::string& standard, int architecture) {
    constexpr int oldest_in_cuda_13 = 75;
    const char* chosen = std::getenv("CUDACXX");
    Arguments command = {"/usr/bin/env",
                         std::string(asking_variable) + "=1",
                         chosen != nullptr ? chosen : "nvcc",
                         action,
                         "-w",
                         "-x",
                         "cu",
                         source.path,
                         "-o",
                         toolchain.scratch(".out"),
                         "-I",
                         toolchain.tree() / "include",
                         "--extended-lambda",
                         "--expt-relaxed-constexpr",
                         "-std=" + standard,
                         fmt::format("-arch=compute_{}{}",
                                     std::max(architecture, oldest_in_cuda_13),
                                     architecture == 90 && job.is_architecture_specific ? "a" : ""),
                         job.has_device_launches ? "-rdc=true" : "-rdc=false"};
    command.insert(command.end(), job.preprocessor_flags.begin(), job.preprocessor_flags.end());
    return command;
}

std::string run_nvcc(const Toolchain& toolchain, const Job& job, const SourceFile& source,
                     const std::string& standard, std::string& warnings) {
    warnings.clear();
    try {
        toolchain.run_tool(
            nvcc_command(toolchain, job, source, "-ptx", standard, job.architecture));
    } catch (const CompileError& refusal) {
        return errors_in(refusal.what(), warnings);
    } catch (const std::runtime_error&) {
        return "";
    }
    return "";
}

} // namespace

// The emulator takes any standard, so the program passes if either of the usual two does.
std::string check_with_nvcc(const Toolchain& toolchain, const Job& job, const SourceFile& source) {
    const bool is_new = job.standard.ends_with("20");
    std::string warnings;
    const std::string errors =
        run_nvcc(toolchain, job, source, is_new ? "c++20" : "c++17", warnings);
    if (!errors.empty() &&
        (is_new || !run_nvcc(toolchain, job, source, "c++20", warnings).empty())) {
        throw CompileError(errors);
    }
    return warnings;
}

bool is_asked_as_nvcc() {
    return std::getenv(asking_variable) != nullptr;
}

bool nvcc_accepts(const Toolchain& toolchain, const Job& job, const SourceFile& source) try {
    const bool is_new = job.is_shared || job.standard.ends_with("20");
    toolchain.run_tool(nvcc_command(toolchain, job, source, "-c", is_new ? "c++20" : "c++17",
                                    job.architecture != 0 ? job.architecture : 90));
    return true;
} catch (const std::runtime_error&) {
    return false;
}

} // namespace gpulab::emulator
