// How the running case or program is to be run, and how much of it has been checked.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>

namespace gpulab::emulator {

enum class Checks { none, automatic, all };

struct Settings {
    bool in_case = false; // and not in a program with its own main()
    Checks checks = Checks::automatic;
    bool are_checks_chosen = false; // by the user, whatever a file was compiled for
    bool is_counting = false;       // for a profile
    bool is_replay = false;         // see checks/provenance.h
    // Of each launch, about this many steps get a dry run to estimate its time. 0 for no estimate.
    std::uint64_t estimate_steps = 0;
    // A launch that would take more steps than this is estimated, and not run.
    std::uint64_t longest_launch = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t seed = 0;
    std::uint64_t order = 0; // 0 runs threads by index; the others are seeded
    std::uint64_t step_limit = std::numeric_limits<std::uint64_t>::max();
    bool per_thread_default_stream = false;
    double progress_seconds = 0; // after which a launch says how far it has come; 0 for never

    bool has_step_limit() const { return step_limit != Settings().step_limit; }
};

// A step is one instruction of one warp. Counting steps, and not time, makes every run the same.
struct Coverage {
    std::uint64_t steps = 0; // of checked blocks
    std::uint64_t all_steps = 0;
    std::uint64_t moment = 0; // the debugger counts statements and writes
    std::uint64_t blocks = 0;
    std::uint64_t checked_blocks = 0;
    std::uint64_t launches_left_out = 0;
    bool has_read_device_size = false; // so its grids may be sized by that
    std::chrono::nanoseconds kernel_time{};
};

inline constinit Settings settings;
inline constinit Coverage coverage;
// Every block then sends its events, even with no checks.
inline constinit bool is_debugged = false;

// The debugger hears only of statements that are marked here, or that come at or after this moment.
struct Alarms {
    std::atomic<std::uint64_t> moment = 0;
    const std::uint8_t* statements = nullptr;
};
inline constinit Alarms alarms;

} // namespace gpulab::emulator
