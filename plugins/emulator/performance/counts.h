// The profile of a run: what each launch and each source line did, and the bytes copied.
#pragma once

#include "tally.h"

#include "../runtime/events.h"

#include <nlohmann/json.hpp>

namespace gpulab::emulator {

class Counter {
public:
    void on(const RunStarts& /*event*/) { run_ = {}; }
    void on(const GridStarts& event);
    void on(const Access& access) { running_->tally.add(access); }
    void on(const OpsCounted& event);
    void on(const BytesCopied& event);

    // Of the launch that has just ended, or was left out.
    void add_estimate(nlohmann::json estimate, bool has_run);

    // docs/profiler.md describes it.
    nlohmann::json profile() const;

private:
    // By path and number. A library's own kernel has only the line 0.
    using Lines = std::map<std::pair<std::string, int>, Totals>;

    struct CountedLaunch {
        std::string kernel;
        Shape shape; // with the static shared memory too
        Totals totals{};
        Lines lines{};
        nlohmann::json estimate{};
    };

    struct Running {
        CountedLaunch launch;
        Tally tally{};
    };

    struct Run {
        Totals totals;
        Lines lines;
        std::vector<CountedLaunch> first_launches;
    };

    Run run_;
    std::unique_ptr<Running> running_;
};

} // namespace gpulab::emulator
