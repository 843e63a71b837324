#include "slurm/scheduler.h"

#include "common/descriptor.h"
#include "common/errors.h"
#include "common/names.h"
#include "common/numbers.h"
#include "common/shell.h"

#include <fmt/format.h>
#include <start_process.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace gpulab::host {

namespace {

constexpr int command_not_found = 127;

// Ctrl-C must not end sbatch between queueing a job and telling us its id. The variables would
// make sbatch block or make an array of the merge job, and hide our jobs from squeue and scancel.
constexpr std::string_view preamble =
    "trap '' INT TERM HUP; unset SBATCH_WAIT SBATCH_ARRAY_INX "
    "SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SQUEUE_STATES "
    "SCANCEL_ACCOUNT SCANCEL_BATCH SCANCEL_FULL SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION "
    "SCANCEL_QOS SCANCEL_STATE SCANCEL_USER SCANCEL_VERBOSE SCANCEL_WCKEY";

// The lines that the command printed, without blank ones; nothing if it failed.
std::optional<Words> call(const Words& command) {
    const std::string text = fmt::format("{}; exec {}", preamble, shell_command(command));
    const Descriptor output(memfd_create("output", MFD_CLOEXEC));
    const int status = wait_for_process(start_process(
        {.command = {"/bin/sh", "-c", text}, .descriptors = {{output.number(), STDOUT_FILENO}}}));
    Words lines;
    std::ifstream printed(fmt::format("/proc/self/fd/{}", output.number()));
    while (std::getline(printed, lines.emplace_back())) {
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == command_not_found) {
        throw MachineError(fmt::format("cannot start {}; submit from a machine that has Slurm's "
                                       "commands, such as a login node",
                                       command.front()));
    }
    std::erase(lines, "");
    return status == 0 ? std::optional(lines) : std::nullopt;
}

Words on_cluster(const Jobs& jobs, Words command) {
    if (!jobs.cluster.empty()) {
        command.push_back("--clusters=" + jobs.cluster);
    }
    return command;
}

void cancel_with(const Jobs& jobs, Words command) {
    if (jobs.ids.empty()) {
        return;
    }
    command = on_cluster(jobs, std::move(command));
    command.insert(command.end(), jobs.ids.begin(), jobs.ids.end());
    call(command);
}

} // namespace

bool submit_job(const Words& command, Jobs& jobs) {
    const auto lines = call(command);
    if (!lines) {
        return false;
    }
    // The answer is "ID" or "ID;CLUSTER", and some sites print a banner before it.
    const std::string answer = lines->empty() ? "" : lines->back();
    const std::size_t semicolon = answer.find(';');
    const auto id = parse_unsigned(answer.substr(0, semicolon));
    if (!id) {
        throw MachineError(fmt::format("sbatch printed {} in place of a job id; look for a stray "
                                       "job with squeue",
                                       in_quotes(answer)));
    }
    jobs.ids.push_back(std::to_string(*id));
    jobs.cluster = semicolon == std::string::npos ? "" : answer.substr(semicolon + 1);
    return true;
}

std::optional<bool> any_in_queue(const Jobs& jobs) {
    // Not --jobs, which fails alike for a job that Slurm has forgotten and for a dead controller.
    // %F is the id of the array, or else of the job.
    const auto queued = call(on_cluster(jobs, {"squeue", "--all", "--noheader", "--format=%F",
                                               fmt::format("--user={}", getuid())}));
    if (!queued) {
        return std::nullopt;
    }
    return std::ranges::find_first_of(*queued, jobs.ids) != queued->end();
}

void cancel_jobs(const Jobs& jobs) {
    cancel_with(jobs, {"scancel", "--quiet"});
}

void cancel_pending_jobs(const Jobs& jobs) {
    cancel_with(jobs, {"scancel", "--quiet", "--state=PENDING"});
}

Words expand_node_list(const std::string& list) {
    const auto names = call({"scontrol", "show", "hostnames", list});
    if (!names) {
        throw MachineError("scontrol could not expand the list of --each-node");
    }
    // scontrol exits 0 after a malformed list, and each name is to become a folder's.
    const auto is_name = [](const std::string& name) {
        return !name.starts_with('.') && name.find_first_of("/[] ") == std::string::npos;
    };
    if (names->empty() || !std::ranges::all_of(*names, is_name)) {
        throw UsageError("--each-node must be a list of nodes such as gpu[01-08],big, not " +
                         in_quotes(list));
    }
    const std::set distinct(names->begin(), names->end());
    return {distinct.begin(), distinct.end()};
}

} // namespace gpulab::host
