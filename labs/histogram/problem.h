// Counts how often each value of a byte occurs:
//
//     counts[v] = the number of i, from 0 to n - 1, for which x[i] == v
#pragma once

#include <cstdint>

constexpr unsigned bins = 256;

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t n;        // below 2^32, so every count fits an unsigned
    const unsigned char* x; // n bytes
    unsigned* counts;       // one for each bin; they start as garbage
};

void solve(const Problem& problem);
