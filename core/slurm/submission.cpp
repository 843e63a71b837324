#include "slurm/submission.h"

#include "common/files.h"
#include "common/names.h"
#include "common/shell.h"
#include "common/text.h"
#include "process/interrupt.h"
#include "run/journal.h"

#include <fmt/format.h>
#include <start_process.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_silence = 10min; // a controller's restart or failover takes less
constexpr auto time_to_stop = 60s;      // twice Slurm's default wait between SIGTERM and SIGKILL

enum class WaitEnd { jobs_ended, stopped, no_answer };

// Every question loads the controller, so they grow rarer as the wait grows longer.
Clock::duration pause_after(Clock::duration waited) {
    return std::clamp<Clock::duration>(waited / 10, 500ms, 30s);
}

WaitEnd wait_for(const Jobs& jobs, const std::function<bool()>& should_stop) {
    const auto start = Clock::now();
    auto last_answer = start;
    while (!should_stop()) {
        if (const auto queued = any_in_queue(jobs)) {
            if (!*queued) {
                return WaitEnd::jobs_ended;
            }
            last_answer = Clock::now();
        } else if (Clock::now() - last_answer > longest_silence) {
            return WaitEnd::no_answer;
        }
        const auto next_question = Clock::now() + pause_after(Clock::now() - start);
        while (Clock::now() < next_question && !should_stop()) {
            std::this_thread::sleep_for(50ms);
        }
    }
    return WaitEnd::stopped;
}

// The merge job comes first, or cancelling the others would start it.
Jobs all_jobs(const SubmittedJobs& submission) {
    Jobs jobs{submission.merge.ids, submission.parts.cluster};
    jobs.ids.insert(jobs.ids.end(), submission.parts.ids.begin(), submission.parts.ids.end());
    return jobs;
}

void submit_or_throw(const Words& command, Jobs& jobs) {
    if (is_interrupted()) {
        throw MachineError("interrupted before every job was submitted");
    }
    if (!submit_job(command, jobs)) {
        throw MachineError("sbatch refused a job, so nothing will run. The command was: " +
                           shell_command(command));
    }
}

// A job that could not begin, as on a node whose GPU is broken, says why only in its log.
void show_why_parts_never_began(const Batch& batch) {
    for (const BatchPart& part : parts_of(batch)) {
        if (!exists(journal_path(part.folder)) && exists(part.log)) {
            const std::string log = clean_text(trim(read_file(part.log)));
            fmt::print(stderr, "{} did not begin; {} ends: {}\n", part.title, part.log.string(),
                       log.substr(log.rfind('\n') + 1));
        }
    }
}

ExitCode merge_here(const Batch& batch) {
    const int status = wait_for_process(start_process({{"/bin/sh", merge_script(batch).file}}));
    for (const ExitCode code : {ExitCode::passed, ExitCode::failed}) {
        if (WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(code)) {
            return code;
        }
    }
    return ExitCode::no_verdict;
}

} // namespace

SubmittedJobs submit_batch(const Batch& batch) {
    SubmittedJobs submission;
    try {
        while (submission.parts.ids.size() < count_part_jobs(batch)) {
            submit_or_throw(part_command(batch, submission.parts), submission.parts);
        }
        submit_or_throw(merge_job_command(batch, submission.parts), submission.merge);
    } catch (const MachineError&) {
        cancel_jobs(submission.parts);
        throw;
    }
    return submission;
}

ExitCode await_verdict(const Batch& batch, const SubmittedJobs& submission,
                       Clock::time_point deadline) {
    const Jobs all = all_jobs(submission);
    const WaitEnd end =
        wait_for(submission.parts, [&] { return is_interrupted() || Clock::now() >= deadline; });
    if (end == WaitEnd::jobs_ended) {
        // The merge job stands in for us if we are killed, and is not worth a wait in the queue.
        cancel_pending_jobs(submission.merge);
    } else {
        cancel_jobs(all);
        fmt::print(stderr, "{}; cancelling what is left.\n",
                   end == WaitEnd::no_answer ? "Slurm has stopped answering"
                   : is_interrupted()        ? "Interrupted"
                                             : "The deadline has passed");
    }
    const auto give_up = Clock::now() + time_to_stop;
    if (wait_for(all, [&] { return Clock::now() >= give_up; }) != WaitEnd::jobs_ended) {
        fmt::print(stderr, "Some jobs may still be in the queue: scancel {}\n",
                   shell_command(all.ids));
    }
    show_why_parts_never_began(batch);
    return merge_here(batch);
}

} // namespace gpulab::host
