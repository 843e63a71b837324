// Finds memory that a kernel changes, and reaches through two arguments although one of them is
// __restrict__.
#pragma once

#include "areas.h"

#include "../engine/finding.h"

#include <unordered_map>

namespace gpulab::emulator {

class Restricts {
public:
    void on(const Access& access, Area& area) {
        if (may_overlap_ && access.op.pointer != 0) {
            check(access, area);
        }
    }
    void on(const GridStarts& event);
    void on(const GridEnds& event);

private:
    // The last read and the last write of a byte, as places in `ops_`.
    struct Uses {
        std::uint16_t read = 0;
        std::uint16_t write = 0;
    };
    static constexpr std::size_t page = 1024;

    void check(const Access& access, Area& area);

    bool may_overlap_ = false;
    Place launch_;
    std::vector<const Op*> ops_{nullptr};
    std::unordered_map<std::uintptr_t, std::array<Uses, page>> pages_;
    std::optional<Finding> finding_; // an error may yet take its place
};

} // namespace gpulab::emulator
