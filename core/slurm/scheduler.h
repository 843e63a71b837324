// Slurm's commands. What they write to stderr goes straight to the user.
// Each function throws MachineError if its command is not installed.
#pragma once

#include "common/shell.h"

#include <optional>
#include <string>
#include <vector>

namespace gpulab::host {

struct Jobs {
    Words ids;             // an array has one for all of its tasks
    std::string cluster{}; // empty for the default one
};

// Runs an sbatch command and adds its job to `jobs`. False if Slurm refuses it.
bool submit_job(const Words& command, Jobs& jobs);

// Whether any of them is pending, running or completing. Nothing if Slurm does not answer.
std::optional<bool> any_in_queue(const Jobs& jobs);

// Jobs that have ended are no mistake.
void cancel_jobs(const Jobs& jobs);
void cancel_pending_jobs(const Jobs& jobs);

// "gpu[1-2],big" gives gpu1, gpu2 and big. Throws UsageError.
Words expand_node_list(const std::string& list);

} // namespace gpulab::host
