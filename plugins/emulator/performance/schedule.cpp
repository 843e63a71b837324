#include "schedule.h"

#include "../checks/timeline.h"

#include <nlohmann/json.hpp>

namespace gpulab::emulator {

void Schedule::on(const BytesCopied& event) {
    if (event.is_to_device != event.is_from_device) {
        add(event.is_to_device ? Kind::to_device : Kind::to_host, event.bytes, event.is_pageable);
    }
}

void Schedule::add(Kind kind, std::uint64_t copied_bytes, bool runs_alone) {
    // More bars than this could not be told apart in a picture.
    constexpr std::size_t most_pieces = 768;
    const PastWork* running = timeline().running();
    if (running == nullptr || pieces_.size() == most_pieces) {
        return;
    }
    Piece& piece = pieces_.emplace_back(Piece{kind, running->number, {}, copied_bytes, runs_alone});
    for (const PastWork* work : timeline().unfinished()) {
        piece.beside.push_back(work->number);
    }
}

nlohmann::json Schedule::spans(const nlohmann::json& launches) const {
    constexpr std::array kind_names{"to_device", "kernel", "to_host"};
    nlohmann::json json = nlohmann::json::array();
    if (std::ranges::all_of(pieces_, [](const Piece& one) { return one.kind == Kind::kernel; })) {
        return json;
    }
    std::vector<std::uint64_t> ends;
    std::size_t next_launch = 0;
    for (const Piece& piece : pieces_) {
        std::uint64_t start = 0;
        for (std::size_t i = 0; i < ends.size(); ++i) {
            const Piece& earlier = pieces_[i];
            const bool may_overlap = earlier.kind != piece.kind && !earlier.runs_alone &&
                                     !piece.runs_alone &&
                                     std::ranges::binary_search(piece.beside, earlier.work);
            start = may_overlap ? start : std::max(start, ends[i]);
        }
        std::uint64_t bytes = piece.copied_bytes;
        if (piece.kind == Kind::kernel && next_launch < launches.size()) {
            bytes = launches[next_launch++].at("counts").value("global_store_bytes", bytes);
        }
        ends.push_back(start + bytes);
        json.push_back({{"kind", kind_names.at(static_cast<std::size_t>(piece.kind))},
                        {"start", start},
                        {"end", ends.back()}});
    }
    return json;
}

} // namespace gpulab::emulator
