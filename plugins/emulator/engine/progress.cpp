#include "progress.h"

#include "settings.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::emulator {
namespace {

std::string rough_time(double seconds) {
    return seconds < 100    ? fmt::format("{} s", std::ceil(seconds))
           : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.0f} h", seconds / 3600);
}

} // namespace

// The first blocks are checked, and so slower. The estimate goes by those since the last look, and
// the first look prints nothing.
void Progress::show_if_due() {
    using Seconds = std::chrono::duration<double>;
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    const double since = Seconds(now - last_look_).count();
    if (settings.progress_seconds <= 0 ||
        since < settings.progress_seconds * (looks_ < 2 ? 0.5 : std::min(looks_ - 1, 6U))) {
        return;
    }
    last_look_ = now;
    const std::uint64_t ended = ended_, all = launch_.shape.blocks.volume();
    const std::uint64_t lately = ended - std::exchange(ended_at_last_look_, ended);
    if (++looks_ > 1) {
        fmt::print(stderr, "gpulab: the kernel '{}' has run {} of {} blocks in {}{}\n",
                   launch_.kernel->name, ended, all, rough_time(Seconds(now - start_).count()),
                   lately == 0 ? ""
                               : "; about " +
                                     rough_time(since * static_cast<double>(all - ended) /
                                                static_cast<double>(lately)) +
                                     " to go");
    }
}

} // namespace gpulab::emulator
