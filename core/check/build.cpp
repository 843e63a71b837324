#include "check/build.h"

#include "check/cache.h"
#include "check/sandbox.h"
#include "common/errors.h"
#include "common/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr const char* messages_file = "messages.txt";
constexpr const char* gap_file = "gap.txt";
constexpr const char* sources_folder = "sources";
constexpr const char* headers_folder = "headers";
constexpr const char* headers_file = "headers.so"; // its ending must be that of the output
constexpr std::array header_endings{".host.pch", ".device.pch"};

ToolRun run_compiler(const BuildRequest& request, const fs::path& folder);

// They are made once for a process, since nothing tells when the system's headers change. Each
// build gets copies, so that the sandbox needs to show no other folder.
void copy_precompiled_headers(const std::vector<std::string>& command, const fs::path& to) {
    static std::mutex mutex;
    static std::map<std::vector<std::string>, TemporaryFolder> made;
    const std::lock_guard lock(mutex);
    const fs::path& folder = made.try_emplace(command, cache_folder()).first->second.path();
    if (!exists(folder / headers_file)) {
        BuildRequest request{command, headers_file};
        request.command.insert(request.command.end(),
                               {"--precompile", tree_root() / "include/gpulab/solution_entry.h"});
        if (const ToolRun run = run_compiler(request, folder); !run.succeeded()) {
            throw MachineError("CUDA's own headers cannot be compiled:\n" + run.output);
        }
    }
    create_folder(to);
    for (const std::string ending : header_endings) {
        fs::copy_file(folder / (headers_file + ending), to / (headers_file + ending));
    }
}

ToolRun run_compiler(const BuildRequest& request, const fs::path& folder) {
    const fs::path sources = folder / sources_folder;
    write_scratch_files(sources, request.sources.files);
    std::vector<std::string> command{request.command.front()};
    for (const std::string& name : request.compiled) {
        command.push_back(sources / name);
    }
    for (const std::string& name : request.searched) {
        command.insert(command.end(), {"-I", sources / name});
    }
    command.insert(command.end(), request.command.begin() + 1, request.command.end());
    command.insert(command.end(), {"-o", folder / request.output});
    if (request.is_for_emulator) {
        command.insert(command.end(), {"--gap-file", folder / gap_file});
    }
    if (request.uses_precompiled_headers) {
        copy_precompiled_headers(request.command, folder / headers_folder);
        command.insert(command.end(), {"--precompiled", folder / headers_folder / headers_file});
    }
    if (!request.rules) {
        return run_tool(std::move(command), request.limit);
    }
    // The compiler quotes the lines that it complains of from the student's own files.
    const fs::path originals = folder / "submission";
    write_scratch_files(originals, request.sources.origins);
    Confinement confinement = confine(*request.rules, folder, Access::write);
    confinement.wrapper.insert(confinement.wrapper.end(), {"/usr/bin/env", "-C", originals});
    return run_tool(std::move(command), request.limit, std::move(confinement));
}

std::string gap_in(const fs::path& folder) {
    return exists(folder / gap_file) ? read_file(folder / gap_file) : "";
}

} // namespace

std::string emulator_compiler() {
    return tree_root() / "lib/gpulab/gpulab-emulator-cc";
}

BuildOutcome run_build(const BuildRequest& request) {
    // A build from outside the sandbox may hold what it found there.
    const bool is_confined = request.rules && !request.rules->sandbox.empty();
    const std::string key =
        fmt::format("{}{} {} {} {}\n{}{}{}", file_stamp(request.command.front()), request.command,
                    request.compiled, request.searched, is_confined, request.key, toolchain_key(),
                    joined_text(request.sources));
    std::optional<fs::path> entry = find_in_cache(key);
    if (!entry) {
        const TemporaryFolder folder = scratch_folder();
        ToolRun run = run_compiler(request, folder.path());
        if (!run.succeeded()) {
            return {std::nullopt, std::move(run), gap_in(folder.path())};
        }
        fs::remove_all(folder.path() / headers_folder);
        write_scratch_files(folder.path(), {{messages_file, run.output}});
        entry = keep_in_cache(key, folder);
    }
    return {*entry / request.output, {{}, read_file(*entry / messages_file)}, gap_in(*entry)};
}

} // namespace gpulab::host
