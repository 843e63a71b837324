// Sorts n keys. `sorted` gets the same numbers as `keys`, from the smallest to the largest. A key
// can be any 32-bit unsigned integer, and can occur many times.
#pragma once

#include <cstdint>

// The pointers are device memory, n keys each, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t n; // at most 4,000,000,000
    const unsigned* keys;
    unsigned* sorted;
};

void solve(const Problem& problem);
