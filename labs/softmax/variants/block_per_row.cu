// A block shares a row, so neighbouring threads read neighbouring items. The largest item and the
// total become reductions: within each warp by shuffles, and then between the warps.
#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/warp.h>

namespace {

using gpulab::warp_lanes;

constexpr unsigned threads = 256;
constexpr unsigned warps = threads / warp_lanes;

__global__ void softmax(Problem p) {
    __shared__ float largest_of[warps];
    __shared__ float total_of[warps];
    const unsigned lane = threadIdx.x % warp_lanes;
    const float* x = p.x + std::uint64_t{blockIdx.x} * p.columns;
    float* y = p.y + std::uint64_t{blockIdx.x} * p.columns;

    float largest = -INFINITY;
    for (unsigned c = threadIdx.x; c < p.columns; c += threads) {
        largest = fmaxf(largest, x[c]);
    }
    largest = gpulab::warp_max(largest);
    if (lane == 0) {
        largest_of[threadIdx.x / warp_lanes] = largest;
    }
    __syncthreads();
    largest = gpulab::warp_max(largest_of[lane % warps], warps);

    float total = 0;
    for (unsigned c = threadIdx.x; c < p.columns; c += threads) {
        total += __expf(x[c] - largest);
    }
    total = gpulab::warp_sum(total);
    if (lane == 0) {
        total_of[threadIdx.x / warp_lanes] = total;
    }
    __syncthreads();
    const float share = 1 / gpulab::warp_sum(total_of[lane % warps], warps);

    for (unsigned c = threadIdx.x; c < p.columns; c += threads) {
        y[c] = __expf(x[c] - largest) * share;
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(softmax, {problem.rows, threads}, problem);
}
