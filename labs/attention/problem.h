// Attention. Each head has four matrices Q, K, V and O, of `length` rows and `dimension` columns.
// Row i of O is a weighted mean of the rows of V:
//
//     score[j]  = (Q[i][0] * K[j][0] + Q[i][1] * K[j][1] + ...) / sqrt(dimension)
//     weight[j] = exp(score[j]) / (exp(score[0]) + exp(score[1]) + ...)
//     O[i][d]   = weight[0] * V[0][d] + weight[1] * V[1][d] + ...
//
// j runs over all rows, or only from 0 to i if `causal` is set. Scores can be too large for expf.
// Keep scores and sums in float. Weights may be rounded to bf16.
//
// Q[i][d] of head h is q[(h * length + i) * dimension + d], and likewise for the others.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

using bf16 = __nv_bfloat16;

// The pointers are device memory, and are aligned as cudaMalloc aligns them.
struct Problem {
    unsigned heads;     // at most 65,535
    unsigned length;    // at most 1,000,000
    unsigned dimension; // 64 or 128
    bool causal;
    const bf16* q;
    const bf16* k;
    const bf16* v;
    bf16* o;
};

void solve(const Problem& problem);
