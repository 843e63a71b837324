// Hands a batch to Slurm, and sees it through.
#pragma once

#include "common/errors.h"
#include "slurm/batch.h"

#include <chrono>

namespace gpulab::host {

struct SubmittedJobs {
    Jobs parts;
    Jobs merge;
};

// Queues every job, or cancels those that it has queued and throws MachineError.
SubmittedJobs submit_batch(const Batch& batch);

// Waits for the parts, then merges them here and gives the verdict. At the deadline, or after a
// signal, it cancels what is left and merges what there is.
ExitCode await_verdict(const Batch& batch, const SubmittedJobs& submission,
                       std::chrono::steady_clock::time_point deadline);

} // namespace gpulab::host
