// Multiplies two matrices of floats, C = A B:
//
//     C[i][j] = A[i][0] * B[0][j] + A[i][1] * B[1][j] + ... + A[i][k - 1] * B[k - 1][j]
//
// All three are stored row by row, with no gaps. So A[i][d] is a[i * k + d], B[d][j] is
// b[d * n + j], and C[i][j] is c[i * n + j]. Add up in float, in any order.
#pragma once

#include <cstdint>

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    std::uint64_t m; // rows of A and of C. This and the next two are at most 1,000,000.
    std::uint64_t n; // columns of B and of C
    std::uint64_t k; // columns of A, and rows of B
    const float* a;
    const float* b;
    float* c;
};

void solve(const Problem& problem);
