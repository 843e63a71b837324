#include "schedule.h"

#include "../checks/timeline.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace gpulab::emulator {

void Schedule::on(const BytesCopied& event) {
    const auto bytes = static_cast<double>(event.bytes);
    if (event.is_to_device != event.is_from_device) {
        add(event.is_to_device ? Kind::to_device : Kind::to_host, "copy",
            gpu_->copy_ns + bytes / (event.is_pageable ? gpu_->pageable_bytes_per_ns
                                                       : gpu_->pinned_bytes_per_ns),
            event.is_pageable);
    } else if (event.is_to_device) {
        add_kernel("copy", gpu_->launch_ns + 2 * bytes / gpu_->dram_bytes_per_ns);
    }
}

// Only the first row of a fill is counted.
void Schedule::on(const Transfer& event) {
    const PastWork* running = timeline().running();
    if (running != nullptr && event.from.size == 0 &&
        std::exchange(last_fill_, running->number + 1) != running->number + 1) {
        add_kernel(running->name,
                   gpu_->launch_ns + static_cast<double>(event.to.size) / gpu_->dram_bytes_per_ns);
    }
}

void Schedule::add_kernel(const char* name, double ns) {
    const double saved = pieces_.empty() ? 0 : gpu_->launch_ns - gpu_->next_launch_ns;
    add(Kind::kernel, name, ns - saved, false);
}

// Later work than a picture could show is taken to run alone.
void Schedule::add(Kind kind, const char* name, double ns, bool runs_alone) {
    constexpr std::size_t most_pieces = 768;
    const PastWork* running = timeline().running();
    if (running == nullptr || pieces_.size() == most_pieces) {
        end_ += ns;
        return;
    }
    std::vector<std::uint64_t> beside;
    for (const PastWork* work : timeline().unfinished()) {
        beside.push_back(work->number);
    }
    double start = 0;
    for (const Piece& earlier : pieces_) {
        const bool may_overlap = earlier.kind != kind && !earlier.runs_alone && !runs_alone &&
                                 std::ranges::binary_search(beside, earlier.work);
        start = may_overlap ? start : std::max(start, earlier.end);
    }
    pieces_.push_back(
        {kind, name, running->number, running->stream, runs_alone, start, start + ns});
    end_ = std::max(end_, start + ns);
}

nlohmann::json Schedule::spans() const {
    constexpr std::array kind_names{"to_device", "kernel", "to_host"};
    nlohmann::json json = nlohmann::json::array();
    for (const Piece& piece : pieces_) {
        json.push_back({{"kind", kind_names.at(static_cast<std::size_t>(piece.kind))},
                        {"name", piece.name},
                        {"stream", piece.stream},
                        {"start", std::llround(piece.start)},
                        {"end", std::llround(piece.end)}});
    }
    return json;
}

} // namespace gpulab::emulator
