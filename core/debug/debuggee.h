// One run of what is being debugged, and the line to the emulator inside it.
#pragma once

#include "check/cache.h"
#include "common/descriptor.h"
#include "common/json.h"

#include <functional>
#include <future>

namespace gpulab::host {

// A command cannot be carried out. The debugger says why, and goes on.
struct DebugError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Runs code that was built with -G to its end, and says how it ended. It must do the same each
// time.
using DebugTarget = std::function<std::string()>;

// Stops the running program at its next line. A second call ends it. Safe in a signal handler.
void interrupt_debuggee();

class Debuggee {
public:
    // Returns when it is ready to run. Throws DebugError.
    explicit Debuggee(const DebugTarget& target);
    Debuggee(const Debuggee&) = delete;
    Debuggee& operator=(const Debuggee&) = delete;
    ~Debuggee();

    // plugins/emulator/debugger/requests.cpp has the requests. Throws DebugError.
    Json ask(const Json& request);
    // Returns why it has stopped. The reason "ended" comes with a "text".
    Json resume(Json request);
    bool has_ended() const { return !channel_.is_open(); }

    // What the program prints, and events that are no stop.
    std::function<void(const Json&)> on_event = [](const Json&) {};

private:
    std::optional<Json> receive();
    bool read_output();

    TemporaryFolder folder_ = scratch_folder();
    std::future<std::string> ending_;
    Descriptor channel_;
    Descriptor output_;
    std::string received_;
    pid_t process_ = 0;
};

} // namespace gpulab::host
