#include "check/cache.h"
#include "cli/commands.h"
#include "common/files.h"
#include "model/gpu.h"
#include "process/tool.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

ExitCode calibrate(const CommandLine& line) {
    if (line.operands.size() != 1 || !line.operands[0].ends_with(".json")) {
        throw UsageError("name the file to write: gpulab calibrate mine.json");
    }
    if (std::filesystem::exists(line.operands[0])) {
        throw UsageError(fmt::format("{} exists already", line.operands[0]));
    }
    const std::optional<std::string> nvcc = find_cuda_program("nvcc");
    if (!nvcc) {
        throw MachineError("measuring a GPU needs nvcc, which is not installed");
    }
    const TemporaryFolder folder = scratch_folder();
    const std::string program = folder.path() / "calibrate",
                      result = folder.path() / "measured.json";
    constexpr std::chrono::minutes limit{5};
    ToolRun run = run_tool({*nvcc, "-std=c++17", "--extended-lambda", "-arch=native",
                            tree_root() / "share/gpulab/gpus/calibrate.cu", "-o", program},
                           limit);
    if (run.succeeded()) {
        run = run_tool({program}, limit);
    }
    if (!run.succeeded()) {
        throw MachineError(fmt::format("the GPU could not be measured: {}", trim(run.output)));
    }
    write_atomically(result, run.output);
    try {
        read_gpu(result);
    } catch (const UsageError& error) {
        throw MachineError(fmt::format(
            "the times were too unsteady, so try again while nothing else uses the GPU ({})",
            error.what()));
    }
    write_atomically(line.operands[0], run.output);
    fmt::print("Wrote {0}. Use it with --gpu {0}\n", line.operands[0]);
    return ExitCode::passed;
}

} // namespace

Command calibrate_command() {
    return {"calibrate",
            "FILE.json",
            "Measure this machine's GPU, so that times can be estimated for it",
            {},
            calibrate};
}

} // namespace gpulab::host
