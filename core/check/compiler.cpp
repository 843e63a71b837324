#include "check/compiler.h"

#include "check/build.h"
#include "check/compiler_libraries.h"
#include "check/compiler_messages.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "process/nvcc.h"
#include "process/tool.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <regex>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view missing_solve = "`solve(Problem const&)'"; // as the linker names it

std::vector<std::string> command_for(const Capabilities& device,
                                     std::span<const std::string> allowed) {
    const fs::path libraries = tree_root() / "lib/gpulab";
    const std::string archive = libraries / "libgpulab_module.a";
    if (device.kind == "emulator") {
        std::vector<std::string> command{emulator_compiler(), "--solution", archive,
                                         "-Wl,--as-needed", "-lcurand"};
        if (exists(libraries / "libgpulab_cublas.so")) {
            command.emplace_back("-lcublas");
        }
        return command;
    }
    const std::string wrap_solve = "--wrap=_Z5solveRK7Problem"; // see <gpulab/solution_entry.h>
    const std::string nvcc = find_nvcc();
    std::vector<std::string> command{nvcc,
                                     "-arch=" + nvcc_architecture(nvcc, device.compute_capability),
                                     "-std=c++20",
                                     "-O2",
                                     "-lineinfo",
                                     "--expt-relaxed-constexpr",
                                     "-Wno-deprecated-gpu-targets",
                                     "-shared",
                                     "-Xcompiler=-fPIC,-fvisibility=hidden,-g1",
                                     "-Xfatbin=-compress=false", // for libraries_in
                                     "-Xlinker=-u,gpulab_module_solve,-z,defs," + wrap_solve,
                                     "-I",
                                     tree_root() / "include",
                                     archive};
    // Not otherwise, since a toolkit may be installed without them.
    for (const char* library : {"cublas", "curand"}) {
        if (std::ranges::count(allowed, library) > 0) {
            command.push_back(fmt::format("-l{}", library));
        }
    }
    return command;
}

// A student must not lose marks to a broken compiler or a full disk.
void require_working(BuildRequest request, Sources faultless) {
    request.sources = std::move(faultless);
    request.compiled = {std::string(main_source)};
    request.key = std::to_string(std::random_device()()); // an earlier success proves nothing
    if (const BuildOutcome probe = run_build(request); !probe.file) {
        throw MachineError(
            fmt::format("{} cannot build even an empty file; CXX chooses the emulator's compiler, "
                        "and NVCC_CCBIN the one that nvcc calls:\n{}",
                        request.command.front(), trim(probe.run.output)));
    }
}

// A build error needs an error about the code. Any other failure is the machine's.
Build failed_build(const BuildOutcome& outcome, const BuildRequest& request, Sources faultless) {
    const ToolRun& run = outcome.run;
    std::optional<std::string> error = first_source_error(run.output);
    if (!outcome.gap.empty()) {
        error = error.value_or(outcome.gap);
    } else if (run.ending.kind == Ending::Kind::timed_out) {
        error = fmt::format("error: it did not compile within {} minutes", request.limit.count());
    } else if (run.ending.kind == Ending::Kind::out_of_memory) {
        error =
            fmt::format("error: compiling it takes more than {} MiB of memory", run.ending.code);
    } else if (!error || run.ending.kind == Ending::Kind::signalled) {
        throw MachineError(fmt::format("{} failed, with no error in the file:\n{}",
                                       request.command.front(), trim(run.output)));
    } else if (error->ends_with(missing_solve)) {
        error = request.sources.name() + ": error: it does not define void solve(const Problem&)";
        return {std::nullopt, *error + '\n', *error};
    }
    if (std::ranges::none_of(request.sources.origins,
                             [&](auto& origin) { return error->starts_with(origin.first); })) {
        require_working(request, std::move(faultless));
    }
    return {std::nullopt, run.output.empty() ? *error + '\n' : run.output, *error, outcome.gap};
}

bool names_cub(const Sources& sources) {
    return std::ranges::any_of(sources.files, [](const auto& file) {
        return std::regex_search(file.second, std::regex(R"(\bcub\s{0,9}(::|;))"));
    });
}

// `faultless` is a `main_source` that builds wherever the compiler works.
Build build_and_inspect(const BuildRequest& request, Sources faultless) {
    const BuildOutcome outcome = run_build(request);
    if (!outcome.file) {
        return failed_build(outcome, request, std::move(faultless));
    }
    Build build{.module = outcome.file,
                .messages = outcome.run.output,
                .gap = outcome.gap,
                .libraries = libraries_in(*outcome.file)};
    // Thrust is built on CUB, and the module does not show who made the calls.
    if (build.libraries.contains("thrust") && !names_cub(request.sources)) {
        build.libraries.erase("cub");
    }
    return build;
}

} // namespace

Build compile(const Sources& sources, const Capabilities& device,
              const std::optional<ClassRules>& rules, std::span<const std::string> allowed) {
    std::vector<std::string> command = command_for(device, allowed);
    command.insert(command.end(), sources.flags.begin(), sources.flags.end());
    return build_and_inspect(
        {.command = command,
         .output = "solution.so",
         .is_for_emulator = device.kind == "emulator",
         .sources = sources,
         .compiled = {std::string(main_source)},
         .rules = rules,
         .uses_precompiled_headers = device.kind == "emulator" && rules && rules->precompiles},
        with_empty_solve(sources));
}

Build compile_program(const Sources& sources, const ProgramRecipe& recipe,
                      const ClassRules& rules) {
    std::vector<std::string> command{emulator_compiler(), "--checks=all", "--no-nvcc-check"};
    command.insert(command.end(), recipe.flags.begin(), recipe.flags.end());
    const Named<std::string> empty_main{{std::string(main_source), "int main() {}\n"}};
    return build_and_inspect({.command = std::move(command),
                              .output = "program",
                              .sources = sources,
                              .compiled = recipe.compiled,
                              .searched = recipe.searched,
                              .rules = rules},
                             {empty_main, empty_main});
}

} // namespace gpulab::host
