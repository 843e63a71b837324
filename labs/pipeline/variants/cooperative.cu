// One kernel for all three tasks. A block cannot wait for one that has not started, so the grid is
// no larger than the GPU holds at once, and each block strides over the tiles.
//
// grid.sync() also makes every write before it visible to every read after it. The arrays need no
// `volatile`, and the threads no __threadfence().
#include "tasks.cuh"

#include <cooperative_groups.h>

namespace {

__global__ void all_tasks(Problem problem, unsigned tiles) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        task_a(problem, tile);
    }
    grid.sync();
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        task_b(problem, tile);
    }
    grid.sync();
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        task_c(problem, tile);
    }
}

} // namespace

void solve(const Problem& problem) {
    int per_multiprocessor = 0;
    gpulab::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, all_tasks,
                                                                static_cast<int>(problem.block), 0),
                  "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    unsigned tiles = tile_count(problem);
    const unsigned blocks = std::min(tiles, per_multiprocessor * gpulab::multiprocessors());

    Problem argument = problem;
    void* arguments[] = {&argument, &tiles};
    gpulab::check(cudaLaunchCooperativeKernel(all_tasks, blocks, problem.block, arguments),
                  "cudaLaunchCooperativeKernel");
}
