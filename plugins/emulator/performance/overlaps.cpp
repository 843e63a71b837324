#include "overlaps.h"

#include "../checks/timeline.h"

#include "../engine/debug_info.h"

#include <nlohmann/json.hpp>

namespace gpulab::emulator {

void Overlaps::on(const WorkStarts& event) {
    // Far more than a GPU can have in flight.
    constexpr std::size_t most_kept = 4096;
    if (running_ != 0) { // a part of a graph's or a library's work
        return;
    }
    running_ = timeline().running()->number;
    const DebugLine line = source_line(event.place);
    unfinished_[running_] = {{event.name, line.file(), line.number}};
    if (unfinished_.size() > most_kept) {
        unfinished_.erase(unfinished_.begin());
    }
    beside_running_.clear();
    for (const PastWork* work : timeline().unfinished()) {
        beside_running_.push_back(work->number);
    }
}

void Overlaps::on(const BytesCopied& event) {
    const auto piece = unfinished_.find(running_);
    if (piece == unfinished_.end() || event.is_to_device == event.is_from_device) {
        return;
    }
    if (event.is_pageable) {
        unfinished_.erase(piece);
    } else {
        piece->second.name = event.is_to_device ? "the copy to the device" : "the copy to the host";
        piece->second.crosses_bus = true;
    }
}

void Overlaps::on(const WorkEnds& /*event*/) {
    if (timeline().running() != nullptr) {
        return;
    }
    const auto piece = unfinished_.find(std::exchange(running_, 0));
    for (const std::uint64_t number : beside_running_) {
        const auto other = unfinished_.find(number);
        // Two copies in one direction take turns on the bus.
        if (piece != unfinished_.end() && other != unfinished_.end() &&
            !(piece->second.crosses_bus && piece->second.name == other->second.name)) {
            add_pair(other->second, piece->second);
        }
    }
}

void Overlaps::add_pair(Unfinished& earlier, Unfinished& later) {
    ++pairs_[std::minmax<Piece>(earlier, later)];
    for (Unfinished* piece : {&earlier, &later}) {
        copies_ += !std::exchange(piece->is_in_pair, true) && piece->crosses_bus ? 1 : 0;
    }
}

nlohmann::json Overlaps::pairs() const {
    const auto piece_json = [](const Piece& piece) -> nlohmann::json {
        return {{"name", piece.name}, {"file", piece.file}, {"line", piece.line}};
    };
    nlohmann::json json = nlohmann::json::array();
    for (const auto& [pair, count] : pairs_) {
        json.push_back({{"first", piece_json(pair.first)},
                        {"second", piece_json(pair.second)},
                        {"count", count}});
    }
    return json;
}

} // namespace gpulab::emulator
