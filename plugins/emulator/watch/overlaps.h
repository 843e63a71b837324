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
    void on(const WorkEnds& event);

    nlohmann::json pairs() const;

private:
    struct Piece {
        std::string name;
        std::string file;
        int line;
        bool crosses_bus = false;

        auto operator<=>(const Piece&) const = default;
    };

    // By their numbers in the timeline. Work that always runs alone is left out.
    std::map<std::uint64_t, Piece> unfinished_;
    std::uint64_t running_ = 0;
    std::vector<std::uint64_t> beside_running_;
    std::map<std::pair<Piece, Piece>, std::uint64_t> pairs_;
};

} // namespace gpulab::emulator
