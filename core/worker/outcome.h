// Turns a case into the worker's request, and the worker's answer into a result.
#pragma once

#include "worker/client.h"
#include "worker/protocol.h"

namespace gpulab::host {

Json open_request(const Device& device);
Json run_request(const Case& one, const Device& device, const Plugin& plugin,
                 const CaseSettings& settings);

// Adds what the backend's `end_case` replied. The backend saw the device, so a fault that it names
// replaces the plugin's errors. Throws JobFault if that fault is the machine's.
void read_backend_report(const Json& report, CaseOutcome& outcome);

// Throws JobFault if the machine spoilt the case, and another error if the answer is malformed.
CaseOutcome read_answer(const Json& answer, const Case& one, const Device& device,
                        const CaseSettings& settings, const std::optional<Ceilings>& ceilings);

} // namespace gpulab::host
