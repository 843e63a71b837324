// Each block keeps 32 copies of the histogram in shared memory, one for each lane of a warp. Copy k
// lies wholly in bank k, so no two lanes ever use the same bank, and every input takes the same
// time. A thread loads 16 bytes at once, and starts its next loads before it counts the last ones.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 1024;
constexpr unsigned copies = 32;
constexpr unsigned loads = 2;
constexpr unsigned tile_vectors = threads * loads;

// `copy` is this lane's count of bin 0.
__device__ void count_vector(unsigned* copy, uint4 vector) {
    for (const unsigned word : {vector.x, vector.y, vector.z, vector.w}) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            const unsigned offset = (word >> shift & 0xff) * copies;
            atomicAdd(copy + offset, 1U);
        }
    }
}

__global__ void __launch_bounds__(threads) count_bytes(Problem p) {
    __shared__ unsigned counts[bins][copies];
    const unsigned lane = threadIdx.x % copies;
    const auto* vectors = reinterpret_cast<const uint4*>(p.x);
    const std::uint64_t count = p.n / sizeof(uint4);
    // n is below 2^32, so the numbers of the vectors fit 32 bits with room to spare.
    const unsigned stride = gridDim.x * tile_vectors;
    const unsigned first = blockIdx.x * tile_vectors + threadIdx.x;
    const auto load = [&](unsigned i) { return i < count ? __ldcs(vectors + i) : uint4{}; };

    uint4 next[loads];
    for (unsigned k = 0; k < loads; ++k) {
        next[k] = load(first + k * threads);
    }
    for (unsigned bin = threadIdx.x / copies; bin < bins; bin += threads / copies) {
        counts[bin][lane] = 0;
    }
    __syncthreads();

    for (unsigned i = first; i < count; i += stride) {
#pragma unroll
        for (unsigned k = 0; k < loads; ++k) {
            const uint4 vector = next[k];
            next[k] = load(i + stride + k * threads);
            if (i + k * threads < count) {
                count_vector(&counts[0][0] + lane, vector);
            }
        }
    }
    if (const std::uint64_t i = count * sizeof(uint4) + gpulab::global_thread(); i < p.n) {
        atomicAdd(&counts[p.x[i]][lane], 1U);
    }
    __syncthreads();

    if (const unsigned bin = threadIdx.x; bin < bins) {
        unsigned total = 0;
        for (unsigned k = 0; k < copies; ++k) {
            total += counts[bin][(lane + k) % copies]; // each lane starts in another bank
        }
        atomicAdd(&p.counts[bin], total);
    }
}

} // namespace

void solve(const Problem& problem) {
    const unsigned blocks = std::min(gpulab::blocks_for(problem.n, tile_vectors * sizeof(uint4)),
                                     gpulab::resident_blocks(count_bytes, threads));
    gpulab::clear(problem.counts, bins);
    gpulab::launch(count_bytes, {blocks, threads}, problem);
}
