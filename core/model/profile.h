// What the emulator counted in a case or a program. docs/profiler.md defines it all.
#pragma once

#include <gpulab/counts.h>

#include <string>
#include <vector>

namespace gpulab::host {

struct Counts : detail::CountValues {};

// One warp's request: the one that wasted most, of its kind on its line.
struct Example {
    std::string access; // such as "global_load"
    std::uint64_t bytes = 0;
    std::vector<std::optional<std::int64_t>> offsets; // of each lane; none if it takes no part
    std::uint64_t cost = 0;
    std::uint64_t ideal = 0;
    std::uint64_t block = 0;
    std::uint64_t warp = 0;
};

struct CountedLine {
    std::string file; // without its folder; empty if there is no debug information
    std::uint64_t line = 0;
    std::string path;
    std::string text;
    Counts counts;
    std::vector<Example> examples;

    std::string name() const {
        return line == 0 ? "a line with no name" : file + ':' + std::to_string(line);
    }
};

struct CostlyLine {
    std::string file;
    std::uint64_t line = 0;
    std::string text;
    double share = 0; // of what limits the launch; 1 is all
};

// The time on a GPU, as the emulator works it out. docs/profiler.md defines it all. That of a case
// is for all its launches and copies, and the rest is about its longest kernel.
struct Estimate {
    std::string gpu;
    double microseconds = 0;
    std::string limited_by;
    std::string reason{};
    std::string advice{};
    std::vector<CostlyLine> lines{};
    bool is_sampled = false;
    std::uint64_t registers = 0;
    double flops = 0;
    double dram_bytes = 0;
};

struct CountedLaunch {
    std::string kernel;
    std::uint64_t blocks = 0;
    std::uint64_t threads_per_block = 0;
    std::uint64_t shared_bytes = 0;
    double occupancy = 0; // 1 is all
    std::string occupancy_limit;
    std::uint64_t bytes_moved = 0;
    std::uint64_t busiest_thread_accesses = 0;
    Counts counts;
    std::vector<CountedLine> lines;
    std::optional<Estimate> estimate{};
};

// A kernel, a copy or the like, and the line that submits it.
struct StreamWork {
    std::string name;
    std::string file;
    std::uint64_t line = 0;
};

struct Overlap {
    StreamWork first;
    StreamWork second;
    std::uint64_t count = 0;
};

// A copy or a kernel in the estimated timeline, in nanoseconds. One with no name is from a sketch
// whose unit is a byte written.
struct TimelineSpan {
    std::string kind; // "to_device", "kernel" or "to_host"
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string name{};
    std::uint64_t stream = 0;
};

struct Profile {
    Counts counts;
    std::vector<CountedLine> lines;
    std::vector<CountedLaunch> launches; // the first ones
    std::vector<Overlap> overlaps;
    std::vector<TimelineSpan> timeline;
};

// What an exercise demands of one count, for one case.
struct Limit {
    std::string count;
    std::optional<double> at_most{};
    std::optional<double> at_least{};
    std::string times{}; // the count that the bound is multiplied by, if any
    std::string advice{};
};

} // namespace gpulab::host
