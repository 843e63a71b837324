// One launch, which runs at the speed of memory. Each thread adds up many elements on its own, with
// several 16-byte loads under way at once, so the tree is paid for once and not once an element.
// Each block posts its sum in a mailbox, and the last block of the grid collects them. No other
// block ever waits, so the last one cannot wait for ever.
//
// The order of the additions depends only on n, so the result repeats bit for bit. Floats are added
// only as a tree of 16. The long running sums are doubles, whose errors are 2^29 times smaller.
#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/warp.h>

namespace {

constexpr unsigned threads = 512;
constexpr unsigned warps = threads / gpulab::warp_lanes;
constexpr unsigned loads = 4;
constexpr unsigned tile_vectors = threads * loads;
// Twice what an H100 holds at once. Asking the device would make the sum depend on the device.
constexpr unsigned most_blocks = 1056;

// A mailbox holds 0 when it is empty, or else the inverted bits of a sum. One word thus carries
// both the sum and the news that it is there, which saves a fence and a counter. Collecting empties
// the mailboxes for the next launch, so two launches of this kernel must not overlap.
__device__ volatile long long mailboxes[most_blocks];

__device__ void post(unsigned block, double sum) {
    mailboxes[block] = ~__double_as_longlong(sum);
}

__device__ double collect(unsigned block) {
    long long word = 0;
    while (word == 0) {
        word = mailboxes[block];
    }
    mailboxes[block] = 0;
    return __longlong_as_double(~word);
}

// The first warp gets the sum.
__device__ double block_sum(double value) {
    __shared__ double warp_sums[warps];
    value = gpulab::warp_sum(value);
    if (threadIdx.x % gpulab::warp_lanes == 0) {
        warp_sums[threadIdx.x / gpulab::warp_lanes] = value;
    }
    __syncthreads();
    if (threadIdx.x < gpulab::warp_lanes) {
        value = gpulab::warp_sum(threadIdx.x < warps ? warp_sums[threadIdx.x] : 0);
    }
    return value;
}

__device__ double thread_sum(const Problem& p) {
    const auto* vectors = reinterpret_cast<const float4*>(p.x);
    const std::uint64_t count = p.n / 4;
    const std::uint64_t leftover = 4 * count + gpulab::global_thread();
    double sum = leftover < p.n ? p.x[leftover] : 0;
    for (std::uint64_t i = std::uint64_t{blockIdx.x} * tile_vectors + threadIdx.x; i < count;
         i += std::uint64_t{gridDim.x} * tile_vectors) {
        float4 loaded[loads];
        for (std::uint64_t k = 0; k < loads; ++k) {
            // __ldcs tells the caches that the data will not be needed again.
            loaded[k] = i + k * threads < count ? __ldcs(vectors + i + k * threads) : float4{};
        }
        const auto four = [&](int k) {
            return (loaded[k].x + loaded[k].y) + (loaded[k].z + loaded[k].w);
        };
        sum += (four(0) + four(1)) + (four(2) + four(3));
    }
    return sum;
}

__global__ void __launch_bounds__(threads) sum_all(Problem p) {
    const unsigned last = gridDim.x - 1;
    double sum = thread_sum(p);
    if (blockIdx.x == last) {
#pragma unroll 1
        for (unsigned block = threadIdx.x; block < last; block += threads) {
            sum += collect(block);
        }
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0 && blockIdx.x == last) {
        *p.sum = static_cast<float>(sum);
    } else if (threadIdx.x == 0) {
        post(blockIdx.x, sum);
    }
}

} // namespace

void solve(const Problem& problem) {
    const unsigned blocks = std::min(gpulab::blocks_for(problem.n / 4, tile_vectors), most_blocks);
    gpulab::launch(sum_all, {blocks, threads}, problem);
}
