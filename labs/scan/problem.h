// The inclusive sums of n integers, which wrap round at 2^32 as all unsigned sums do:
//
//     y[i] = x[0] + x[1] + ... + x[i]
#pragma once

#include <cstdint>

// The pointers are device memory, n integers each, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t n;
    const unsigned* x;
    unsigned* y;
};

void solve(const Problem& problem);
