// z[i] = a * x[i] + y[i], for i from 0 to n - 1.
#pragma once

#include <cstdint>

// The pointers are device memory, n floats each.
struct Problem {
    std::uint64_t n;
    float a;
    const float* x;
    const float* y;
    float* z;
};

void solve(const Problem& problem);
