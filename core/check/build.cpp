#include "check/build.h"

#include "check/cache.h"
#include "check/sandbox.h"
#include "common/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr const char* messages_file = "messages.txt";
constexpr const char* gap_file = "gap.txt";
constexpr const char* sources_folder = "sources";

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
        write_scratch_files(folder.path(), {{messages_file, run.output}});
        entry = keep_in_cache(key, folder);
    }
    return {*entry / request.output, {{}, read_file(*entry / messages_file)}, gap_in(*entry)};
}

} // namespace gpulab::host
