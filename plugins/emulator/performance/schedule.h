// A sketch of when a GPU could run each copy and kernel: as early as the waits allow.
//
// The emulator knows no times, so a piece of work lasts as long as the bytes that it writes. The
// GPU does one kernel and one copy in each direction at a time, in the order of the calls.
#pragma once

#include "../runtime/events.h"

#include <nlohmann/json_fwd.hpp>

namespace gpulab::emulator {

class Schedule {
public:
    void on(const RunStarts& /*event*/) { *this = {}; }
    void on(const BytesCopied& event);
    void on(const GridStarts& /*event*/) { add(Kind::kernel, 0, false); }

    // `launches` is the profile's list. Empty unless something is copied between host and device.
    nlohmann::json spans(const nlohmann::json& launches) const;

private:
    enum class Kind { to_device, kernel, to_host };

    struct Piece {
        Kind kind;
        std::uint64_t work;                // its number in the timeline
        std::vector<std::uint64_t> beside; // the earlier work that it need not wait for
        std::uint64_t copied_bytes = 0;
        bool runs_alone = false;
    };

    void add(Kind kind, std::uint64_t copied_bytes, bool runs_alone);

    std::vector<Piece> pieces_;
};

} // namespace gpulab::emulator
