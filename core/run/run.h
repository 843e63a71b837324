// A run from its checked session to its results.
#pragma once

#include "run/journal.h"
#include "run/workload.h"
#include "worker/devices.h"

namespace gpulab::host {

// The devices as they appear after --assume. Throws UsageError or MachineError.
DeviceChoice devices_for(const RunOptions& options);

// Leaves only the cases that failed in `earlier`. Throws UsageError if the session lacks one.
void keep_failures(Session& session, const Results& earlier);

// All but the command line.
JournalHeader describe_run(const Workload& work, const DeviceChoice& choice,
                           const RunOptions& options);

// Creates a folder under results/ that no other run has.
std::filesystem::path new_results_folder();

// Of the working folder. Empty if git knows of none.
std::string current_commit();

} // namespace gpulab::host
