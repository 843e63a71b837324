// Adds up n floats:
//
//     *sum = x[0] + x[1] + ... + x[n - 1]
#pragma once

#include <cstdint>

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t n;
    const float* x; // n floats
    float* sum;     // one float, which starts as garbage
};

void solve(const Problem& problem);
