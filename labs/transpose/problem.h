// Transposes a matrix of floats, so that its rows become columns:
//
//     out[c][r] = in[r][c]
//
// Both matrices are stored row by row, with no gaps. So in[r][c] is in[r * columns + c], and
// out[c][r] is out[c * rows + r].
#pragma once

#include <cstdint>

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t rows;    // of `in`
    std::uint64_t columns; // of `in`
    const float* in;
    float* out;
};

void solve(const Problem& problem);
