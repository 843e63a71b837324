#include "check/compiler.h"

#include "check/cache.h"
#include "check/compiler_libraries.h"
#include "check/compiler_messages.h"
#include "check/sandbox.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "process/tool.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes compile_limit{5};
constexpr const char* module_file = "solution.so";
constexpr std::string_view missing_solve = "`solve(Problem const&)'"; // as the linker names it
constexpr const char* messages_file = "messages.txt";
constexpr const char* gap_file = "gap.txt";

struct Compiler {
    std::string program;
    std::vector<std::string> flags;
    bool is_emulator = false;
    std::optional<ClassRules> rules{};
};

std::string find_nvcc() {
    const std::string chosen = environment_variable("CUDACXX");
    if (const auto nvcc = chosen.empty() ? find_cuda_program("nvcc") : find_program(chosen)) {
        return fs::absolute(*nvcc);
    }
    throw MachineError(fmt::format(
        "checking on a GPU needs nvcc, and {}; --device emulator needs none",
        chosen.empty() ? "it is not in PATH or in $CUDA_HOME/bin" : "CUDACXX names no program"));
}

Compiler compiler_for(const Capabilities& device, std::span<const std::string> allowed) {
    const fs::path libraries = tree_root() / "lib/gpulab";
    const std::string archive = libraries / "libgpulab_module.a";
    if (device.kind == "emulator") {
        Compiler compiler{libraries / "gpulab-emulator-cc",
                          {"--solution", archive, "-Wl,--as-needed", "-lcurand"},
                          true};
        if (exists(libraries / "libgpulab_cublas.so")) {
            compiler.flags.emplace_back("-lcublas");
        }
        return compiler;
    }
    const std::string wrap_solve = "--wrap=_Z5solveRK7Problem"; // see <gpulab/solution_entry.h>
    const std::string nvcc = find_nvcc();
    Compiler compiler{nvcc,
                      {"-arch=" + nvcc_architecture(nvcc, device.compute_capability), "-std=c++20",
                       "-O2", "-lineinfo", "--expt-relaxed-constexpr",
                       "-Wno-deprecated-gpu-targets", "-shared",
                       "-Xcompiler=-fPIC,-fvisibility=hidden,-g1",
                       "-Xfatbin=-compress=false", // for libraries_in
                       "-Xlinker=-u,gpulab_module_solve,-z,defs," + wrap_solve, "-I",
                       tree_root() / "include", archive}};
    // Not otherwise, since a toolkit may be installed without them.
    for (const char* library : {"cublas", "curand"}) {
        if (std::ranges::count(allowed, library) > 0) {
            compiler.flags.push_back(fmt::format("-l{}", library));
        }
    }
    return compiler;
}

ToolRun run_compiler(const Compiler& compiler, const Sources& sources, const fs::path& folder) {
    for (const auto& [name, text] : sources.files) {
        write_atomically(folder / name, text);
    }
    std::vector<std::string> command{compiler.program, folder / main_source, "-o",
                                     folder / module_file};
    command.insert(command.end(), compiler.flags.begin(), compiler.flags.end());
    if (compiler.is_emulator) {
        command.insert(command.end(), {"--gap-file", folder / gap_file});
    }
    if (!compiler.rules) {
        return run_tool(std::move(command), compile_limit);
    }
    // The compiler quotes the lines that it complains of from the student's own files.
    const fs::path originals = folder / "submission";
    for (const auto& [name, text] : sources.origins) {
        create_folder((originals / name).parent_path());
        write_atomically(originals / name, text);
    }
    Confinement confinement = confine(*compiler.rules, folder, Access::write);
    confinement.wrapper.insert(confinement.wrapper.end(), {"/usr/bin/env", "-C", originals});
    return run_tool(std::move(command), compile_limit, std::move(confinement));
}

// A student must not lose marks to a broken compiler or a full disk.
void require_working(const Compiler& compiler, const Sources& sources) {
    const TemporaryFolder folder = scratch_folder();
    const ToolRun probe = run_compiler(compiler, with_empty_solve(sources), folder.path());
    if (!probe.succeeded()) {
        throw MachineError(
            fmt::format("{} cannot build even an empty solve; CXX chooses the emulator's compiler, "
                        "and NVCC_CCBIN the one that nvcc calls:\n{}",
                        compiler.program, trim(probe.output)));
    }
}

std::string gap_in(const fs::path& folder) {
    return exists(folder / gap_file) ? read_file(folder / gap_file) : "";
}

// A build error needs an error about the code. Any other failure is the machine's.
Build failed_build(const ToolRun& run, const std::string& gap, const Compiler& compiler,
                   const Sources& sources) {
    std::optional<std::string> error = first_source_error(run.output);
    if (!gap.empty()) {
        error = error.value_or(gap);
    } else if (run.ending.kind == Ending::Kind::timed_out) {
        error = fmt::format("error: it did not compile within {} minutes", compile_limit.count());
    } else if (run.ending.kind == Ending::Kind::out_of_memory) {
        error =
            fmt::format("error: compiling it takes more than {} MiB of memory", run.ending.code);
    } else if (!error || run.ending.kind == Ending::Kind::signalled) {
        throw MachineError(fmt::format("{} failed, with no error in the file:\n{}",
                                       compiler.program, trim(run.output)));
    } else if (error->ends_with(missing_solve)) {
        error = sources.name() + ": error: it does not define void solve(const Problem&)";
        return {std::nullopt, *error + '\n', *error};
    }
    if (std::ranges::none_of(sources.origins,
                             [&](auto& origin) { return error->starts_with(origin.first); })) {
        require_working(compiler, sources);
    }
    return {std::nullopt, run.output.empty() ? *error + '\n' : run.output, *error, gap};
}

bool names_cub(const Sources& sources) {
    return std::ranges::any_of(sources.files, [](const auto& file) {
        return std::regex_search(file.second, std::regex(R"(\bcub\s{0,9}(::|;))"));
    });
}

} // namespace

Build compile(const Sources& sources, const Capabilities& device,
              const std::optional<ClassRules>& rules, std::span<const std::string> allowed) {
    Compiler compiler = compiler_for(device, allowed);
    compiler.rules = rules;
    // A build from outside the sandbox may hold what it found there.
    const std::string key = file_stamp(compiler.program) + join_words(compiler.flags) +
                            (rules && !rules->sandbox.empty() ? " in a sandbox\n" : "\n") +
                            toolchain_key() + joined_text(sources);
    std::optional<fs::path> entry = find_in_cache(key);
    if (!entry) {
        const TemporaryFolder folder = scratch_folder();
        const ToolRun run = run_compiler(compiler, sources, folder.path());
        if (!run.succeeded()) {
            return failed_build(run, gap_in(folder.path()), compiler, sources);
        }
        write_atomically(folder.path() / messages_file, run.output);
        entry = keep_in_cache(key, folder);
    }
    Build build{.module = *entry / module_file,
                .messages = read_file(*entry / messages_file),
                .gap = gap_in(*entry),
                .libraries = libraries_in(*entry / module_file)};
    // Thrust is built on CUB, and the module does not show who made the calls.
    if (build.libraries.contains("thrust") && !names_cub(sources)) {
        build.libraries.erase("cub");
    }
    return build;
}

std::string nvcc_architecture(const std::string& nvcc, double compute_capability) {
    const long wanted = std::lround(compute_capability * 10);
    const ToolRun run = run_tool({nvcc, "--list-gpu-arch"}, compile_limit);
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
