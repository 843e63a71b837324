#include "problem.h"

#include <cuda_runtime.h>

// Digits of 4 bits, the fewest that pass. With no `to`, this only counts them.
__global__ void deal(const unsigned* from, unsigned* to, size_t n, unsigned shift,
                     unsigned* table) {
    __shared__ unsigned counts[8][16];
    const size_t i = size_t{blockIdx.x} * 256 + threadIdx.x;
    const unsigned key = i < n ? from[i] : 0;
    const unsigned digit = key >> shift & 15, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned before = 0;
    for (unsigned d = 0; d < 16; ++d) {
        const unsigned alike = __ballot_sync(~0U, i < n && digit == d);
        before += digit == d ? __popc(alike & ((1U << lane) - 1)) : 0;
        if (lane == 0) {
            counts[warp][d] = __popc(alike);
        }
    }
    __syncthreads();
    if (to != nullptr && i < n) {
        for (unsigned w = 0; w < warp; ++w) {
            before += counts[w][digit];
        }
        to[table[digit * gridDim.x + blockIdx.x] + before] = key;
    } else if (to == nullptr && threadIdx.x < 16) {
        unsigned total = 0;
        for (const auto& of_warp : counts) {
            total += of_warp[threadIdx.x];
        }
        table[threadIdx.x * gridDim.x + blockIdx.x] = total;
    }
}

__global__ void scan(unsigned* table, size_t entries) {
    for (size_t i = 0, sum = 0; i < entries; ++i) {
        const unsigned count = table[i];
        table[i] = sum;
        sum += count;
    }
}

void solve(const Problem& p) {
    const size_t tiles = (p.n + 255) / 256;
    unsigned* spare = nullptr;
    cudaMalloc(&spare, (p.n + 16 * tiles) * sizeof(unsigned));
    const unsigned* from = p.keys;
    for (unsigned shift = 0; shift < 32; shift += 4) {
        unsigned* to = from == spare ? p.sorted : spare;
        deal<<<tiles, 256>>>(from, nullptr, p.n, shift, spare + p.n);
        scan<<<1, 1>>>(spare + p.n, 16 * tiles);
        deal<<<tiles, 256>>>(from, to, p.n, shift, spare + p.n);
        from = to;
    }
    cudaFree(spare);
}
