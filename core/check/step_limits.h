// How much work a solution may do on the emulator. Steps, unlike seconds, are the same on every
// machine and under any load.
#pragma once

#include "worker/client.h"

#include <map>
#include <mutex>

namespace gpulab::host {

// For a limit that a user states as a time: about what a laptop runs with every check on.
inline std::uint64_t steps_in(std::chrono::milliseconds time) {
    constexpr std::uint64_t steps_per_millisecond = 20'000;
    return steps_per_millisecond * time.count();
}

// Any number of threads may share it.
class StepLimits {
public:
    // One thread that does all the work takes 32 times the steps of full warps, and must still get
    // to show its answers.
    static constexpr std::uint64_t times_the_variant = 100;
    static constexpr std::uint64_t for_any_case = 20'000'000;

    // Runs the case's own variant, the first time. Throws what DeviceWorker does.
    std::uint64_t of(const Case& one, const Device& emulator, const Catalog& catalog);

private:
    std::mutex mutex_;
    std::map<std::pair<std::string, std::uint64_t>, std::uint64_t> known_; // by id and seed
};

} // namespace gpulab::host
