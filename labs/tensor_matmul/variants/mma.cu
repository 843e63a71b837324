// The instructions below WMMA: ldmatrix loads four squares of 8 x 8 from shared memory, and mma
// multiplies them. The tensor cores are so fast that feeding them is the whole problem. So the
// tiles are larger, move in pieces of 16 bytes, and are padded against bank conflicts.
#include "problem.h"
#include "warp_tiles.cuh"

namespace {

using namespace warp_tiles;

__global__ void __launch_bounds__(threads, 2) multiply(Problem p) {
    __shared__ Tiles tiles;
    Sums sums;
    for (unsigned first = 0; first < p.k; first += depth) {
        fill(tiles, p, first, [](bf16* to, const bf16* from) {
            *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
        });
        __syncthreads();
        sums.add_product(tiles);
        __syncthreads();
    }
    sums.store(p);
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(multiply, {blocks_for(problem), threads}, problem);
}
