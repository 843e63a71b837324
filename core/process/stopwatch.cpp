#include "process/stopwatch.h"

#include "process/usage.h"

#include <algorithm>

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_timed_processes = 256;

} // namespace

std::chrono::nanoseconds ProcessStopwatch::elapsed() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_wall_ >= 40ms) {
        // After a longer gap, this process was suspended, and most likely that one too.
        const auto wall = std::min<std::chrono::nanoseconds>(now - last_wall_, 1s);
        const auto processes = with_descendants(process_, most_timed_processes);
        const auto cpu = cpu_time(processes);
        // It never stands still, since a process that nobody waits for takes its time with it.
        const auto used = std::clamp<std::chrono::nanoseconds>(cpu - last_cpu_, wall / 100, wall);
        elapsed_ += used > wall * 0.9 || want_a_core(processes) ? used : wall;
        last_wall_ = now;
        last_cpu_ = cpu;
    }
    return elapsed_;
}

void ProcessStopwatch::resume() {
    if (const auto now = std::chrono::steady_clock::now(); now - last_wall_ >= 100ms) {
        last_wall_ = now;
    }
}

} // namespace gpulab::host
