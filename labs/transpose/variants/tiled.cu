// A block copies its tile into shared memory row by row, and takes it out column by column. Both
// sides of global memory are then coalesced. But all 32 floats of a column of the tile are in the
// same bank, so a warp reads them one after another.
#include "through_shared.cuh"

namespace {

__global__ void transpose(Problem p) {
    __shared__ float tile[side][side];
    transpose_through(tile, p);
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(transpose, block_per_tile(problem), problem);
}
