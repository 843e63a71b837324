// Runs cases under NVIDIA's compute-sanitizer.
#pragma once

#include "worker/client.h"

#include <functional>

namespace gpulab::host {

// Throws UsageError unless the sanitizer has this tool. Returns its name in lower case.
std::string parse_sanitizer_tool(std::string_view name);

// Throws MachineError if the program is not installed.
std::string find_sanitizer();

// Throws MachineError if the sanitizer objects even to the backend's own kernel, as it does on a
// device that it does not support.
void require_working_sanitizer(const std::string& tool, const Device& device,
                               const Catalog& catalog);

// The sanitizer takes seconds to start, and writes its report only when it exits. So this many
// cases share a process, and run again in halves if it finds anything.
inline constexpr std::size_t sanitizer_batch = 64;

// Runs case i on the worker.
using RunCase = std::function<CaseResult(DeviceWorker&, std::size_t)>;

// A finding fails its case. Throws JobFault if the sanitizer gives no verdict.
std::vector<CaseResult> run_sanitized(const std::string& tool, const Device& device,
                                      const Catalog& catalog, std::size_t count,
                                      const RunCase& run);

} // namespace gpulab::host
