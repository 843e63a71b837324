// A session's cases as jobs for the runner.
#pragma once

#include "run/runner.h"
#include "run/workload.h"
#include "worker/devices.h"

namespace gpulab::host {

// For each device, the positions in the session of the cases that it has still to run.
std::vector<Queue> queue_cases(const Session& session, const RunOptions& options,
                               const DeviceChoice& choice, const Journal& so_far);

// Runs those cases, as `run_jobs` describes.
void run_cases(const Workload& work, const RunOptions& options, const DeviceChoice& choice,
               JournalWriter& journal);

} // namespace gpulab::host
