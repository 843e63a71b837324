#include "host_view.h"

#include <cstring>

namespace gpulab::emulator {

void HostView::start_recording(std::size_t most_bytes) {
    *this = {};
    most_bytes_ = most_bytes;
}

void HostView::start_replaying() {
    is_replaying_ = true;
    next_ = 0;
}

void HostView::show(Region range) {
    const auto contents = [&] { return Bytes(range.data(), range.data() + range.size); };
    if (!is_replaying_) {
        seen_bytes_ += range.size;
        if (seen_bytes_ <= most_bytes_) {
            record_.push_back(contents());
        }
    } else if (next_ < record_.size() && record_[next_].size() == range.size) {
        const Bytes& shown = record_[next_++];
        swaps_.push_back({range, &shown, contents()});
        std::ranges::copy(shown, range.data());
    }
}

void HostView::restore() {
    for (; !swaps_.empty(); swaps_.pop_back()) {
        const Swap& swap = swaps_.back();
        for (std::size_t at = 0; at < swap.range.size; at += 4) {
            const std::size_t bytes = std::min<std::size_t>(4, swap.range.size - at);
            if (std::memcmp(swap.range.data() + at, &(*swap.shown)[at], bytes) == 0) {
                std::memcpy(swap.range.data() + at, &swap.own[at], bytes);
            }
        }
    }
}

} // namespace gpulab::emulator
