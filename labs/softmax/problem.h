// The softmax of each row of a matrix:
//
//     y[r][c] = exp(x[r][c]) / (exp(x[r][0]) + exp(x[r][1]) + ... + exp(x[r][columns - 1]))
//
// Both are stored row by row, with no gaps, so x[r][c] is x[r * columns + c]. Items can be far too
// large or too small for expf. They can also be -infinity, but never all those of a row.
#pragma once

#include <cstdint>

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    unsigned rows;    // at most 100,000,000
    unsigned columns; // at most 2^22
    const float* x;
    float* y;
};

void solve(const Problem& problem);
