// The tile gets one more column, which is never used. Each row then starts one bank later than the
// row above it, so the 32 floats of a column are in 32 different banks.
#include "through_shared.cuh"

namespace {

__global__ void transpose(Problem p) {
    __shared__ float tile[side][side + 1];
    transpose_through(tile, p);
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(transpose, block_per_tile(problem), problem);
}
