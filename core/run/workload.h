// A checked session, with the plugins that will run it.
#pragma once

#include "catalog/catalog.h"
#include "run/options.h"
#include "worker/client.h"

namespace gpulab::host {

struct Workload {
    Catalog catalog;
    Session session;
    PlanFaults plan_faults;
};

// Needs no GPU, whatever the backend. Names broken plugins on stderr. Throws UsageError.
Workload load_workload(const RunOptions& options, std::string_view backend);

// The result of a case that the device cannot run, or that could not be planned.
std::optional<CaseResult> result_if_unrunnable(const Case& one, const Device& device,
                                               const Workload& work);

// "PARAM=VALUE" for each parameter that was given, with paths made absolute.
std::vector<std::string> settings_of(const Case& one);

// The words as a shell command, with the options that repeat the case's seed, device and limits.
std::string with_case_options(std::vector<std::string> words, const Case& one,
                              std::string_view device_label, const RunOptions& options);

// A shell command that runs just this case again.
std::string rerun_command(const Case& one, std::string_view device_label,
                          const RunOptions& options);

} // namespace gpulab::host
