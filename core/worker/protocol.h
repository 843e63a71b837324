// What supervisor and worker say to each other, a JSON object a line.
//
// A request has an `op`; Service::answer lists them. The worker sends any number of
// {"phase": N} and {"findings": ...}, each of which restarts the clock, and then {"reply": ...} or
// {"error": "..."}.
#pragma once

#include "common/json.h"
#include "process/child.h"

namespace gpulab::host {

// The worker is alive, but could not do what was asked.
struct RequestFailed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct TimeLimits {
    std::chrono::milliseconds lab;
    std::chrono::milliseconds variant = lab;
};

// What the worker has said so far, which is all that is known if it is lost.
struct LastWords {
    bool in_variant = false;
    Json findings = Json::object(); // as the backend's `end_case` would give them
};

// Waits for the answer to the oldest request. Throws RequestFailed, WorkerLost or Interrupted.
Json await_reply(WorkerProcess& worker, TimeLimits limits, LastWords* heard = nullptr);

Json ask(WorkerProcess& worker, const Json& request, std::chrono::milliseconds limit);

// How long a plugin may take to load, describe itself or plan a case.
std::chrono::milliseconds load_timeout();

// A driver may take most of a minute to wake several GPUs.
inline constexpr std::chrono::minutes device_timeout{2};

} // namespace gpulab::host
