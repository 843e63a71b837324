// Finds a kernel that may start before the one ahead of it has ended, and uses that kernel's memory
// before it waits.
#pragma once

#include "areas.h"
#include "timeline.h"

namespace gpulab::emulator {

class EarlyStarts {
public:
    void on(const Access& access, Area& area) {
        if (ahead_ != nullptr && !area.is_shared) {
            check(access, area);
        }
    }
    void on(const GridStarts& event);
    void on(const BlockStarts& event);
    void on(const DependencyAwaited& event);

private:
    void check(const Access& access, Area& area);

    const PastWork* ahead_ = nullptr;
    Place launch_;
    std::map<const Block*, std::map<unsigned, Record>> waits_; // the first of each warp
};

} // namespace gpulab::emulator
