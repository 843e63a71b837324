// Applies a square filter to an image. The filter has 2 * radius + 1 rows and as many columns:
//
//     out[r][c] = the sum over all i and j of filter[i][j] * in[r - radius + i][c - radius + j]
//
// A pixel outside the image counts as 0. All three arrays are stored row by row, with no gaps. So
// in[r][c] is in[r * columns + c], and filter[i][j] is filter[i * (2 * radius + 1) + j].
#pragma once

#include <cstdint>

constexpr int largest_radius = 7;
constexpr int widest_filter = 2 * largest_radius + 1;

// The pointers are device memory, and are aligned as cudaMalloc aligns them. The sizes are signed,
// because a filter reaches to rows and columns below 0.
struct Problem {
    std::int64_t rows; // this and the next are at most 1,000,000
    std::int64_t columns;
    int radius; // from 0 to largest_radius
    const float* filter;
    const float* in;
    float* out;
};

void solve(const Problem& problem);
