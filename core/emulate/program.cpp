#include "emulate/program.h"

#include "check/build.h"
#include "check/cache.h"
#include "check/compiler_messages.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"
#include "common/names.h"
#include "model/json.h"
#include "process/tool.h"
#include "run/fingerprint.h"

#include <fmt/format.h>
#include <start_process.h>

#include <csignal>
#include <cstring>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes build_limit{20};

// Throws unless the driver has built the program, or found errors in it.
void require_verdict(const ToolRun& run) {
    const int code = run.ending.kind == Ending::Kind::exited ? run.ending.code : 3;
    const std::string_view driver = "gpulab-emulator-cc: ";
    const std::string cause = run.output.substr(run.output.starts_with(driver) ? driver.size() : 0);
    if (code == 2) {
        throw UsageError(cause.substr(0, cause.find('\n')));
    }
    if (code > 2) {
        throw MachineError(fmt::format("the program could not be built: {}", trim(cause)));
    }
}

// The preprocessed text stands for the sources and all that they include.
std::string cache_key(const std::vector<std::string>& command, const std::string& text) {
    std::string key = fmt::format("{}\n{}\n", fs::current_path().string(), checksum(text));
    for (const std::string& word : command) {
        key += fs::is_regular_file(word) ? file_stamp(word) : "";
    }
    return key + file_stamp(find_program("nvcc").value_or(""));
}

// The program's own libraries may change with no sign in its sources.
bool links_own_library(const std::vector<std::string>& words) {
    return std::ranges::any_of(words,
                               [](const std::string& word) { return word.starts_with("-L"); });
}

} // namespace

ProgramBuild build_program(const std::vector<std::string>& words, const ProgramSettings& settings) {
    std::vector<std::string> command{emulator_compiler(), "--nvcc-check",
                                     settings.checks == "all" ? "--checks=all" : "--checks=auto"};
    command.insert(command.end(), words.begin(), words.end());
    const TemporaryFolder folder = scratch_folder();
    const fs::path text = folder.path() / "text";
    const fs::path gap = folder.path() / "gap";
    std::vector<std::string> preprocess = command;
    preprocess.insert(preprocess.end(), {"--gap-file", gap, "-E", "-o", text});
    if (const ToolRun run = run_tool(preprocess, build_limit); !run.succeeded()) {
        require_verdict(run);
        return {std::nullopt, run.output, fs::exists(gap)};
    }
    const BuildOutcome outcome = run_build({.command = command,
                                            .output = "program",
                                            .key = cache_key(command, read_file(text)) +
                                                   (links_own_library(words) ? text.string() : ""),
                                            .limit = build_limit});
    require_verdict(outcome.run);
    return {outcome.file, outcome.run.output, !outcome.file && !outcome.gap.empty()};
}

Finding build_error(const std::string& messages, bool is_unsupported) {
    Finding finding = compiler_finding(
        first_source_error(messages).value_or(messages.substr(0, messages.find('\n'))));
    finding.kind = is_unsupported ? FindingKind("unsupported") : finding.kind;
    for (SourceLine& place : finding.places) {
        place.file = fs::path(place.file).filename();
    }
    return finding;
}

std::string program_name(const std::vector<std::string>& words) {
    const auto source = std::ranges::find_if(
        words, [](const std::string& word) { return fs::is_regular_file(word); });
    return (fs::path(".") / (source == words.end() ? "a.out" : *source)).replace_extension();
}

std::string exit_text(int exit_code) {
    return exit_code > 128 && exit_code < 160
               ? fmt::format("a signal: {}", strsignal(exit_code - 128))
               : fmt::format("exit code {}", exit_code);
}

ProgramRun run_program(const fs::path& program, std::vector<std::string> arguments,
                       const ProgramSettings& settings) {
    const TemporaryFolder folder = scratch_folder();
    const fs::path report = folder.path() / "findings.json";
    std::fflush(nullptr);
    const int status = wait_for_process(
        start_process({.command = arguments,
                       .settings = {"GPULAB_CHECKS=" + settings.checks,
                                    settings.gpu ? "GPULAB_PROFILE=1" : "GPULAB_PROFILE=",
                                    "GPULAB_GPU=" + (settings.gpu ? gpu_json(*settings.gpu) : ""),
                                    "GPULAB_FINDINGS=" + report.string()},
                       .program = program,
                       .is_foreground = true}));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        throw MachineError("the program was killed from outside, perhaps for lack of memory");
    }
    ProgramRun run{exit_code_in(status)};
    run.name = fs::path(arguments.front()).filename();
    // There is none if the program was stopped before it had any finding.
    if (fs::exists(report)) {
        const Json json = parse_json(read_file(report));
        read_optional(json, "exit_code", run.exit_code);
        read_optional(json, "findings", run.findings);
        read_optional(json, "blocks", run.blocks);
        read_optional(json, "checked_blocks", run.checked_blocks);
        read_optional(json, "kernels", run.kernels);
        read_optional(json, "profile", run.profile);
    }
    return run;
}

} // namespace gpulab::host
