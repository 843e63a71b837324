// Scales one vector and adds another:
//
//     z[i] = a * x[i] + y[i]
#pragma once

#include <cstdint>

// The pointers are device memory, n elements each.
struct Problem {
    std::uint64_t n;
    unsigned block; // threads per block
    float a;
    const float* x;
    const float* y;
    float* z;
};

void solve(const Problem& problem);
