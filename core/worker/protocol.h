// What supervisor and worker say to each other, a JSON object a line.
//
// A request has an `op`; Service::answer lists them. The worker sends any number of
// {"phase": N} and {"findings": ...}, and then {"reply": ...} or {"error": "..."}. Each message
// restarts the clock. A worker that judges a solution also sends {"call": REQUEST}, and waits for
// the reply of the solution's process.
#pragma once

#include "common/json.h"
#include "model/case.h"
#include "model/catalog.h"
#include "process/child.h"

#include <gpulab/abi.h>

namespace gpulab::host {

// The worker is alive, but could not do what was asked.
struct RequestFailed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Whose code the worker is running. `loading` is for the global constructors of a solution.
enum class Phase { lab = GPULAB_PHASE_LAB, variant = GPULAB_PHASE_VARIANT, loading = -1 };

struct TimeLimits {
    std::chrono::milliseconds lab;
    std::chrono::milliseconds variant = lab;
    std::chrono::nanoseconds free_kernel_time{}; // on the emulator, where steps are the limit
};

// What the worker has sent before its reply, which is all that is known if it is lost.
struct InterimReport {
    Phase phase = Phase::lab;
    Json backend = Json::object(); // as its `end_case` would reply
    std::chrono::nanoseconds kernel_time{};
};

// The supervisor's end of a `gpulab worker` process.
class WorkerProcess : public ChildProcess {
public:
    explicit WorkerProcess(Confinement confinement = {});

    // Waits for the answer to the oldest request. Throws RequestFailed, and what `receive` does.
    Json await_reply(TimeLimits limits, InterimReport& interim,
                     const std::function<Json(const Json&)>& answer_call = {});
    Json ask(const Json& request, std::chrono::milliseconds limit);
    // Returns whether the device can be timed. Throws MachineError.
    bool open(const Device& device);
};

Json open_request(const Device& device);

// A request to the worker about a plugin.
Json plugin_request(std::string_view op, const Plugin& plugin);

// The keys that a plugin's `plan` and `run` both take.
Json case_request(const Case& one);

// How long a plugin may take to load, describe itself or plan a case.
std::chrono::milliseconds load_timeout();

// A driver may take most of a minute to wake several GPUs.
inline constexpr std::chrono::minutes device_timeout{2};

} // namespace gpulab::host
