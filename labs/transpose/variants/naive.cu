// Each element goes straight from the input to the output. A warp reads 32 neighbours from one row,
// which is fast. It writes them to 32 different rows, which takes 32 sectors where 4 would do.
#include "tiles.cuh"

namespace {

__global__ void transpose(Problem p) {
    const Corner corner = tile_corner(p);
    for (unsigned y = threadIdx.y; y < side; y += block_height) {
        const std::uint64_t row = corner.row + y;
        const std::uint64_t column = corner.column + threadIdx.x;
        if (row < p.rows && column < p.columns) {
            p.out[column * p.rows + row] = p.in[row * p.columns + column];
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(transpose, block_per_tile(problem), problem);
}
