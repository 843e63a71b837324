#include "cli/baseline.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/names.h"
#include "common/shell.h"
#include "process/interrupt.h"
#include "results/results_file.h"
#include "results/verdict.h"
#include "run/run.h"
#include "slurm/folder.h"
#include "slurm/submission.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::host {

namespace {

using Clock = std::chrono::steady_clock;

// Slurm's default for all the jobs of a cluster.
constexpr std::size_t most_array_tasks = 10'000;

std::vector<Option> own_options() {
    return {
        {"shards", "N", "split the session over an array of N jobs (default 1)"},
        {"each-node", "NODELIST", "run the whole session on every GPU of each of these nodes"},
        {"wait", "", "wait for the results, and exit with their verdict"},
        {"deadline", "DURATION", "wait this long at most, then cancel what is left"},
        {"device", "DEVICE", "as for run; the default is cuda, or each with --each-node"},
        {"dry-run", "", "check the session, and print the scripts and sbatch commands"},
        {"resume", "", "submit again, to run only what --out does not hold yet"},
    };
}

std::vector<Option> submit_options() {
    std::vector<Option> options = own_options();
    for (Option& option : run_options()) {
        if (option.name != "shard" && option.name != "in-process" &&
            find_by_name(options, option.name) == nullptr) {
            options.push_back(std::move(option));
        }
    }
    return options;
}

// Gives each option to the command that needs it: the jobs' `run`, or `merge`.
void share_out_options(const CommandLine& line, Batch& batch) {
    const auto own = own_options();
    const auto for_merge = baseline_options();
    batch.run_arguments = line.operands;
    for (const auto& [name, value] : line.options) {
        const std::string word = "--" + name + (value.empty() ? "" : "=" + value);
        if (find_by_name(for_merge, name) != nullptr) {
            batch.merge_options.push_back(word);
        } else if (name == "device" || (name != "out" && find_by_name(own, name) == nullptr)) {
            batch.run_arguments.push_back(word);
        }
    }
}

Words take_sbatch_options(CommandLine& line) {
    const auto first =
        line.operands.end() - static_cast<std::ptrdiff_t>(line.operands_after_dashes);
    Words options(first, line.operands.end());
    line.operands.erase(first, line.operands.end());
    return options;
}

Batch read_batch(const CommandLine& line, Words sbatch_options) {
    if (line.has("shards") && line.has("each-node")) {
        throw UsageError(
            "--each-node runs the whole session on each node, so it takes no --shards");
    }
    Batch batch;
    batch.shards = read_count(line, "shards", most_array_tasks).value_or(1);
    if (const auto list = line.value("each-node")) {
        batch.nodes = expand_node_list(*list);
    }
    batch.needs_gpu = backend_for(*line.value("device")) == "cuda";
    share_out_options(line, batch);
    batch.sbatch_options = std::move(sbatch_options);
    check_sbatch_options(batch);
    return batch;
}

// Checks all that can be checked with no GPU, and gives the header that the jobs will write.
JournalHeader check_work(const RunOptions& options, const std::optional<Results>& earlier) {
    Device stand_in{};
    stand_in.identity.kind = backend_for(options.device);
    Workload work = load_workload(options, stand_in.identity.kind);
    for (const auto& file : options.sessions) {
        if (!is_regular_file(file)) {
            throw UsageError(
                fmt::format("the jobs cannot read {}; save the session in a file", file.string()));
        }
    }
    if (earlier) {
        keep_failures(work.session, *earlier);
    }
    return describe_run(work, {{stand_in}, same_name(options.device, "each")}, options);
}

void print_batch(const Batch& batch) {
    for (const Script& script : {part_script(batch), merge_script(batch)}) {
        fmt::print("==> {}\n{}\n", script.file.string(), script.text);
    }
    Jobs parts;
    while (parts.ids.size() < count_part_jobs(batch)) {
        fmt::print("{}\n", shell_command(part_command(batch, parts)));
        parts.ids.push_back(fmt::format("JOB{}", parts.ids.size() + 1));
    }
    fmt::print("{}\n", shell_command(merge_job_command(batch, parts)));
}

SubmittedJobs start(const Batch& batch, bool resume) {
    prepare_folder(batch, resume);
    catch_interrupts();
    SubmittedJobs submission;
    try {
        submission = submit_batch(batch);
    } catch (const MachineError&) {
        if (!resume) {
            abandon_folder(batch);
        }
        throw;
    }
    fmt::print("Submitted {} {} and merge job {}.\nThe results will be in {}\n",
               batch.nodes.empty()       ? "job array"
               : batch.nodes.size() == 1 ? "job"
                                         : "jobs",
               shell_command(submission.parts.ids), submission.merge.ids.front(),
               batch.out.string());
    std::fflush(stdout);
    return submission;
}

ExitCode submit(const CommandLine& typed) {
    const auto limit = read_duration(typed, "deadline");
    const auto deadline = limit ? Clock::now() + *limit : Clock::time_point::max();
    CommandLine line = typed;
    Words sbatch_options = take_sbatch_options(line);
    if (!line.has("device")) {
        line.options.emplace_back("device", line.has("each-node") ? "each" : "cuda");
    }
    line = with_earlier_arguments(line);

    std::optional<Results> earlier;
    if (const auto folder = line.value("rerun-failed")) {
        earlier = read_results(*folder);
        if (summarize(earlier->cases).failures() == 0) {
            fmt::print("Nothing failed in {}, so there is nothing to submit.\n{}", *folder,
                       regressions_remark(*folder));
            return judge(*earlier).code;
        }
    }
    const RunOptions options = read_run_options(line);
    Batch batch = read_batch(line, std::move(sbatch_options));
    read_baseline(line); // a mistake in it should not wait for the merge
    const JournalHeader header = check_work(options, earlier);

    const bool is_dry = line.has("dry-run");
    batch.out = absolute(!options.out.empty() ? options.out
                         : is_dry             ? "results/NEW"
                                              : new_results_folder());
    if (options.resume) {
        check_resumable(batch, header);
    }
    if (is_dry) {
        print_batch(batch);
        return ExitCode::passed;
    }
    const SubmittedJobs submission = start(batch, options.resume);
    return limit || line.has("wait") || is_interrupted()
               ? await_verdict(batch, submission, deadline)
               : ExitCode::passed;
}

} // namespace

Command submit_command() {
    return {"submit", "SESSION.yaml...",
            "Run sessions on a Slurm cluster; options after -- go to sbatch", submit_options(),
            submit};
}

} // namespace gpulab::host
