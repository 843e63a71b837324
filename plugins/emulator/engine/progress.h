// Tells a waiting user how far a long launch has come.
#pragma once

#include "launch.h"

#include <atomic>
#include <chrono>
#include <mutex>

namespace gpulab::emulator {

// Any of the launch's cores may call it.
class Progress {
public:
    explicit Progress(const Launch& launch) : launch_(launch) {}

    void add_blocks(unsigned ended) { ended_ += ended; }
    void show_if_due();

private:
    using Clock = std::chrono::steady_clock;

    const Launch& launch_;
    std::atomic<std::uint64_t> ended_ = 0;
    std::mutex mutex_;
    const Clock::time_point start_ = Clock::now();
    Clock::time_point last_look_ = start_;
    std::uint64_t ended_at_last_look_ = 0;
    unsigned looks_ = 0;
};

} // namespace gpulab::emulator
