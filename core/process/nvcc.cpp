#include "process/nvcc.h"

#include "common/errors.h"
#include "common/names.h"
#include "process/tool.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <sstream>

namespace gpulab::host {

std::string find_nvcc() {
    const std::string chosen = environment_variable("CUDACXX");
    if (const auto nvcc = chosen.empty() ? find_cuda_program("nvcc") : find_program(chosen)) {
        return std::filesystem::absolute(*nvcc);
    }
    throw MachineError(fmt::format(
        "building for a GPU needs nvcc, and {}; --device emulator needs none",
        chosen.empty() ? "it is not in PATH or in $CUDA_HOME/bin" : "CUDACXX names no program"));
}

std::string nvcc_architecture(const std::string& nvcc, double compute_capability) {
    const long wanted = std::lround(compute_capability * 10);
    const ToolRun run = run_tool({nvcc, "--list-gpu-arch"}, std::chrono::minutes(1));
    if (!run.succeeded()) {
        throw MachineError(fmt::format("{} does not work:\n{}", nvcc, trim(run.output)));
    }
    long best = 0;
    std::istringstream names(run.output);
    for (std::string name; names >> name;) {
        const long known =
            name.starts_with("compute_") ? std::strtol(&name[name.find('_') + 1], nullptr, 10) : 0;
        best = known <= wanted ? std::max(best, known) : best;
    }
    if (best == 0) {
        throw MachineError(
            fmt::format("{} no longer builds for compute capability {:.1f}; set CUDACXX to the "
                        "nvcc of an older CUDA Toolkit, or use --device emulator",
                        nvcc, compute_capability));
    }
    return fmt::format("{}_{}", best == wanted ? "sm" : "compute", best);
}

} // namespace gpulab::host
