// The profile of a run: what each launch and each source line did, and the bytes copied.
#pragma once

#include "lockstep.h"
#include "tally.h"

#include "../runtime/events.h"

#include <nlohmann/json_fwd.hpp>

namespace gpulab::emulator {

class Counter {
public:
    void on(const RunStarts& /*event*/) { run_ = {}; }
    void on(const GridStarts& event);
    void on(const CountingStarts& event);
    void on(const CountingEnds& event);
    void on(const GridEnds& event);
    void on(const BytesCopied& event);

    // docs/profiler.md describes it. Null if a kernel was not built for counting.
    nlohmann::json profile() const;

private:
    // By path and number. A stripped program has only the line 0.
    using Lines = std::map<std::pair<std::string, int>, Totals>;

    struct CountedLaunch {
        std::string kernel;
        Shape shape; // with the static shared memory too
        Totals totals{};
        Lines lines{};
    };

    struct Running {
        CountedLaunch launch;
        Paths paths{};
        Tally tally{};
    };

    struct Run {
        Totals totals;
        Lines lines;
        std::vector<CountedLaunch> first_launches;
        bool is_whole = true;
    };

    Run run_;
    std::unique_ptr<Running> running_;
};

} // namespace gpulab::emulator
