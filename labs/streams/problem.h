// Sends n floats to the device, through a kernel and back:
//
//     1. copy x to `buffer`
//     2. buffer[i] = 2 * buffer[i] + 1, in a kernel
//     3. copy `buffer` to y
//
// When solve returns, all of this must have finished: the caller may read y at once.
#pragma once

#include <cstdint>
#include <vector>

enum class Step { to_device, kernel, to_host };

// When one step of one chunk ran.
struct Span {
    Step step;
    float start_ms;
    float end_ms;
};

struct Problem {
    std::uint64_t n;
    unsigned chunks; // how many pieces to cut the work into; it may be more than n
    const float* x;  // pinned host memory, except for the variant `pageable`
    float* y;        // likewise
    float* buffer;   // n floats of device memory
    // Where the lab's own variants record their steps for the report. It is null in an exercise.
    std::vector<Span>* spans;
};

void solve(const Problem& problem);
