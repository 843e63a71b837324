// Adds two vectors of floats:
//
//     c[i] = a[i] + b[i]    for i = 0 to n - 1
#pragma once

#include <cstdint>

// The pointers are device memory, n floats each, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t n;
    const float* a;
    const float* b;
    float* c;
};

void solve(const Problem& problem);
