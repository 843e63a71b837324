// Multiplies two matrices of bf16, C = A B:
//
//     C[i][j] = A[i][0] * B[0][j] + A[i][1] * B[1][j] + ... + A[i][k - 1] * B[k - 1][j]
//
// All three are stored row by row, with no gaps. So A[i][d] is a[i * k + d], B[d][j] is
// b[d * n + j], and C[i][j] is c[i * n + j]. Add up in float, in any order, and round each finished
// sum to the nearest bf16.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

using bf16 = __nv_bfloat16;

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    unsigned m; // rows of A and of C. This and the next two are at most 1,000,000.
    unsigned n; // columns of B and of C
    unsigned k; // columns of A, and rows of B
    const bf16* a;
    const bf16* b;
    bf16* c;
};

void solve(const Problem& problem);
