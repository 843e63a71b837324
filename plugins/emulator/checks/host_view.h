// What host code reads of the device's memory, kept so that a later run can show it the same.
#pragma once

#include "../engine/region.h"

#include <vector>

namespace gpulab::emulator {

class HostView {
public:
    // Forgets the last record, and keeps up to this many bytes of a new one.
    void start_recording(std::size_t most_bytes);
    void start_replaying();

    // Just before host code reads the range. A replay puts the recorded bytes there.
    void show(Region range);
    // Gives the device its own bytes back, except where host code has written since.
    void restore();

    std::uint64_t seen_bytes() const { return seen_bytes_; }

private:
    using Bytes = std::vector<std::byte>;

    struct Swap {
        Region range;
        const Bytes* shown;
        Bytes own;
    };

    bool is_replaying_ = false;
    std::size_t most_bytes_ = 0;
    std::uint64_t seen_bytes_ = 0;
    std::vector<Bytes> record_;
    std::size_t next_ = 0;
    std::vector<Swap> swaps_;
};

} // namespace gpulab::emulator
