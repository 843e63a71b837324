#include "toolkit.h"

#include <emulator/abi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <loaded_libraries.h>

#include <algorithm>

namespace gpulab::emulator {
namespace {

// CMake knows a compiler by the second line, and takes its version from the third.
constexpr const char* version_text = "gpulab-emulator-cc, which builds for the gpulab emulator\n"
                                     "It stands in for nvcc: NVIDIA (R) Cuda compiler driver\n"
                                     "Cuda compilation tools, release 13.0, V13.0.0\n";

std::string exported_settings() {
    std::string root;
    for (const char letter : toolkit_folder().string()) {
        root += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
    return fmt::format(R"(export CUDA_HOME='{}'
export CUDA_PATH="$CUDA_HOME" CUDAToolkit_ROOT="$CUDA_HOME" PATH="$CUDA_HOME/bin:$PATH"
export NVCC="$CUDA_HOME/bin/nvcc" CUDACXX="$CUDA_HOME/bin/nvcc"
export CPATH="$CUDA_HOME/include${{CPATH:+:$CPATH}}"
export LIBRARY_PATH="$CUDA_HOME/lib64${{LIBRARY_PATH:+:$LIBRARY_PATH}}"
export LD_LIBRARY_PATH="$CUDA_HOME/lib64${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
)",
                       root);
}

std::string architecture_list(const char* prefix) {
    std::string list;
    for (const int architecture : {75, 80, 86, 87, 89, 90}) {
        list += fmt::format("{}_{}\n", prefix, architecture);
    }
    return list;
}

} // namespace

std::optional<std::string> answer_question(const Arguments& words) {
    const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
    if (has("--version") || has("-V")) {
        return version_text;
    }
    if (has("--list-gpu-arch") || has("--list-gpu-code")) {
        return architecture_list(has("--list-gpu-arch") ? "compute" : "sm");
    }
    if (has("--env")) {
        return exported_settings();
    }
    if (has("--libraries")) { // for gpulab autograder, which packs them
        return fmt::format("{}\n", fmt::join(loaded_libraries(), "\n"));
    }
    return std::nullopt;
}

std::string describe_toolkit(const Toolchain& toolchain) {
    return fmt::format(R"(#$ TOP={0}
#$ NVVMIR_LIBRARY_DIR={0}/nvvm/libdevice
#$ INCLUDES="-I{0}/include" "-I{1}/include/gpulab-emulator/cccl"
#$ LIBRARIES="-L{0}/lib64"
#$ gpulab-emulator-cc -arch compute_{2}
#$ "{3}" "-L{0}/lib64" -lcudadevrt -lcudart_static
)",
                       toolkit_folder().string(), toolchain.tree().string(),
                       GPULAB_EMULATOR_DEFAULT_ARCHITECTURE, toolchain.linker());
}

} // namespace gpulab::emulator
