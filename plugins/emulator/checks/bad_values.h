// Finds a value that is undefined or not finite, where it matters: in global memory, an address, a
// branch or a printf.
#pragma once

#include "areas.h"
#include "value_tags.h"

#include "../engine/finding.h"

namespace gpulab::emulator {

class BadValues {
public:
    // `unwritten` are the lanes that read such shared memory. Returns those that store an undefined
    // value, which is no fault of a race.
    Lanes on(const Access& access, Area& area, Lanes unwritten) {
        return access.block.follows_values || unwritten != 0 || !shared_.empty()
                   ? follow(access, area, unwritten)
                   : 0;
    }
    void on(const Flow& flow, const Warp& warp);
    void on(const UndefinedValue& event);
    void on(const NonFiniteValue& event);
    void on(const LanesShuffle& event);
    void on(const StackRead& event);
    void on(const BlockEnds& event);
    void on(const GridEnds& event);

private:
    using Cause = BadValue::Cause;

    struct SharedTags {
        const Block* owner;
        std::vector<Tag> bytes;
    };

    Lanes follow(const Access& access, Area& area, Lanes unwritten);
    void load(const Flow& flow, const Access& access, Area& area, Lanes unwritten);
    Lanes store(const Flow* flow, const Access& access, Area& area);
    void judge_output(const LaneAccess& access, std::span<const Tag> parts);
    // `use` continues the sentence "thread 3 of block 0 ...", and ends before the value.
    Finding explain(Severity severity, Tag tag, const std::string& use, Place place) const;
    template <class Use>
    void hold(Severity severity, Tag tag, Place place, Use use);

    ValueTags tags_;
    std::map<const Area*, SharedTags> shared_;
    // One for each line that makes such a value. They wait for the end of the launch, as a race may
    // explain them better.
    std::map<std::tuple<const char*, int, bool>, Finding> held_;
};

} // namespace gpulab::emulator
