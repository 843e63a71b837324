// Which copies and kernels no wait orders, so that a GPU is free to run them at the same time.
#pragma once

#include "../runtime/events.h"

#include <nlohmann/json_fwd.hpp>

#include <map>

namespace gpulab::emulator {

class Overlaps {
public:
    void on(const RunStarts& /*event*/) { *this = {}; }
    void on(const WorkStarts& event);
    void on(const BytesCopied& event);
    void on(const AllocatedInOrder& /*event*/) { unfinished_.erase(running_); }
    void on(const FreedInOrder& /*event*/) { unfinished_.erase(running_); }
    void on(const WorkEnds& event);

    nlohmann::json pairs() const;
    // The copies between host and device that are in at least one pair.
    std::uint64_t copies() const { return copies_; }

private:
    struct Piece {
        std::string name;
        std::string file;
        int line;
        bool crosses_bus = false;

        auto operator<=>(const Piece&) const = default;
    };

    struct Unfinished : Piece {
        bool is_in_pair = false;
    };

    void add_pair(Unfinished& earlier, Unfinished& later);

    // By their numbers in the timeline. Work that always runs alone is left out.
    std::map<std::uint64_t, Unfinished> unfinished_;
    std::uint64_t running_ = 0;
    std::vector<std::uint64_t> beside_running_;
    std::map<std::pair<Piece, Piece>, std::uint64_t> pairs_;
    std::uint64_t copies_ = 0;
};

} // namespace gpulab::emulator
