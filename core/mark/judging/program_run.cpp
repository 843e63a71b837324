#include "mark/judging/program_run.h"

#include "check/cache.h"
#include "check/sandbox.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/numbers.h"
#include "model/json.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <mutex>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr const char* input_name = ".gpulab-input";
constexpr const char* output_name = ".gpulab-output";
constexpr const char* report_name = ".gpulab-report";
constexpr const char* executable_name = ".gpulab-program";

// The program may have put a link or a pipe there, and this process is outside the sandbox.
std::optional<std::string> read_left_file(const fs::path& file, std::size_t most) {
    const Descriptor source(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat facts{};
    if (!source.is_open() || fstat(source.number(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return std::nullopt;
    }
    std::string bytes(std::min<std::size_t>(facts.st_size, most), '\0');
    bytes.resize(std::max<ssize_t>(read(source.number(), bytes.data(), bytes.size()), 0));
    return bytes;
}

std::vector<std::string> command_in(const fs::path& folder, const ProgramCase& run,
                                    const MarkedRunSettings& settings) {
    const Json marking{{"seed", settings.seed},
                       {"order", settings.order},
                       {"step_limit", settings.step_limit},
                       {"channel", child_channel}};
    std::vector<std::string> command{"/usr/bin/env",
                                     "-C",
                                     folder,
                                     "GPULAB_MARKING=" + to_line(marking),
                                     "GPULAB_FINDINGS=" + (folder / report_name).string(),
                                     settings.is_checked ? "GPULAB_CHECKS=all"
                                                         : "GPULAB_CHECKS=none",
                                     settings.order == 0 ? "GPULAB_PROFILE=1" : "GPULAB_PROFILE="};
    if (settings.gpu != nullptr) {
        command.push_back("GPULAB_GPU=" + gpu_json(*settings.gpu));
    }
    command.insert(command.end(),
                   {"/bin/sh", "-c",
                    fmt::format(R"(exec "$0" "$@" <{} >{})", input_name, output_name),
                    folder / executable_name});
    command.insert(command.end(), run.arguments.begin(), run.arguments.end());
    return command;
}

// Steps limit the kernels, so the time that the emulator reports for them is given back.
ChildLost wait_for_end(ChildProcess& process, const MarkedRunSettings& settings) {
    using namespace std::chrono;
    const nanoseconds most = 10us * static_cast<std::int64_t>(settings.step_limit);
    const auto limit = ceil<milliseconds>(settings.timeout);
    try {
        for (nanoseconds refunded{};;) {
            const nanoseconds claimed(parse_unsigned(process.receive(limit)).value_or(0));
            const nanoseconds time = std::clamp(claimed, refunded, most);
            process.refund(time - std::exchange(refunded, time));
        }
    } catch (const ChildLost& lost) {
        return lost;
    } catch (const TimeIsUp&) {
        return {{Ending::Kind::timed_out}, limit};
    }
}

// Gives the program's own exit code, if it got to its end.
std::optional<int> read_report(const fs::path& file, MarkedRun& outcome) try {
    constexpr std::size_t largest = 32 << 20;
    const Json json = parse_json(read_left_file(file, largest).value_or("{}"));
    std::optional<int> code;
    read_optional(json, "findings", outcome.findings);
    read_optional(json, "steps", outcome.steps);
    read_optional(json, "profile", outcome.profile);
    read_optional(json, "exit_code", code);
    return code;
} catch (const std::exception&) { // it was stopped in the middle of writing
    return std::nullopt;
}

} // namespace

MarkedRun run_marked_program(const fs::path& program, const ProgramCase& run,
                             const ClassRules& rules, const MarkedRunSettings& settings) {
    const TemporaryFolder folder = scratch_folder();
    write_scratch_files(folder.path(), run.inputs);
    write_scratch_files(folder.path(), {{input_name, run.standard_input}});
    fs::copy_file(program, folder.path() / executable_name);
    // A confined linker may not change a file's mode.
    fs::permissions(folder.path() / executable_name, fs::perms::owner_exec, fs::perm_options::add);

    Confinement confinement = confine(rules, folder.path(), Access::write);
    // Other users share one /tmp, where two programs might choose the same name.
    static std::mutex shared_tmp;
    const auto turn =
        confinement.user ? std::unique_lock(shared_tmp) : std::unique_lock<std::mutex>();
    const auto time_left = confinement.time_left =
        std::make_shared<std::chrono::nanoseconds>(settings.timeout);
    ChildProcess process(command_in(folder.path(), run, settings), {"LC_ALL=C"}, confinement);
    const ChildLost lost = wait_for_end(process, settings);
    MarkedRun outcome{.host_time = settings.timeout - *time_left, .errors = process.take_output()};
    const std::optional<int> code = read_report(folder.path() / report_name, outcome);
    const auto has = [&](FindingKind kind) {
        return std::ranges::find(outcome.findings, kind, &Finding::kind);
    };
    if (has("machine") != outcome.findings.end()) {
        throw JobFault(has("machine")->message);
    }
    if (constexpr std::uintmax_t little = 1 << 20; fs::space(folder.path()).available < little) {
        throw JobFault(fmt::format("the disk of {} is full", cache_folder().string()));
    }
    // It may be longer than what is expected, by lines that are ignored.
    outcome.output =
        read_left_file(folder.path() / (run.output_file.empty() ? output_name : run.output_file),
                       2 * run.expected.size() + (16 << 20));

    const bool has_exited = lost.ending.kind == Ending::Kind::exited;
    // These are the codes of a shell and a loader that cannot start it.
    if (has_exited && !code && (lost.ending.code == 126 || lost.ending.code == 127)) {
        throw JobFault("the program could not be started: " + outcome.errors);
    }
    const bool has_error = first_error(outcome.findings) != nullptr;
    outcome.has_ended_well = has_exited && code == 0 && (outcome.profile || settings.order != 0);
    if (lost.ending.kind == Ending::Kind::timed_out) {
        outcome.status = Status::timeout;
        outcome.findings.push_back({"timeout", fmt::format("the program {}", lost.what())});
    } else if (has_error) {
        outcome.status = has("step_limit") != outcome.findings.end() ? Status::timeout
                         : has_exited                                ? Status::failed
                                                                     : Status::crashed;
    } else if (!outcome.has_ended_well) {
        outcome.status = code ? Status::failed : Status::crashed;
        outcome.findings.push_back(
            {has_exited ? FindingKind("exit") : FindingKind("crash"),
             !has_exited ? fmt::format("the program {}", lost.what())
             : code      ? fmt::format("the program ended with exit code {}", *code)
                         : "the program ended without returning from main or calling exit"});
    }
    return outcome;
}

} // namespace gpulab::host
