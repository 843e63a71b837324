// Turns a case into the worker's request, and the worker's answer into a result.
#pragma once

#include "common/json.h"
#include "worker/client.h"

namespace gpulab::host {

// The backend saw the device, so a fault that it names replaces any other status.
void read_findings(const Json& end, CaseOutcome& outcome);

// A request to the worker about a plugin.
Json plugin_request(std::string_view op, const Plugin& plugin);

// The keys that `plan` and `run` both take.
Json case_request(const Case& one);

Json open_request(const Device& device);

Json run_request(const Case& one, const Device& device, const Plugin& plugin,
                 const CaseSettings& settings);

// Throws if the plugin's part of the answer is malformed.
CaseOutcome read_answer(const Json& answer, const Case& one, const Device& device,
                        const CaseSettings& settings, const std::optional<Ceilings>& ceilings);

} // namespace gpulab::host
