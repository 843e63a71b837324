// One kernel for all three tasks. A block cannot wait for one that has not started, so the grid is
// no larger than the GPU holds at once, and each block takes many tiles.
//
// grid.sync() also makes every write before it visible to every read after it. The arrays need no
// `volatile`, and the threads no __threadfence().
#include "tasks.cuh"

#include <cooperative_groups.h>

namespace {

// Larger tiles than the other variants have, so that waiting for the next one is a small part.
constexpr unsigned large = 8;

// Blocks that stride over an array drift apart, and memory is faster if they stay in one region.
// So after its first tile, a block takes the next that nobody has. `taken` starts at 0.
template <class Task>
__device__ void take_tiles(unsigned tiles, unsigned& taken, Task task) {
    __shared__ unsigned next[2]; // used in turn, so that one barrier for each tile is enough
    for (unsigned tile = blockIdx.x, turn = 0; tile < tiles; turn = 1 - turn) {
        task(tile);
        if (tiles == gridDim.x) {
            return;
        }
        if (threadIdx.x == 0) {
            next[turn] = gridDim.x + atomicAdd(&taken, 1);
        }
        __syncthreads();
        tile = next[turn];
    }
}

template <unsigned PerThread>
__global__ void all_tasks(Problem problem, unsigned tiles, unsigned* taken) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    // The counters cannot be used before a barrier, so the first task strides.
    if (grid.thread_rank() == 0) {
        taken[0] = taken[1] = 0;
    }
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        task_a<PerThread>(problem, tile);
    }
    grid.sync();
    take_tiles(tiles, taken[0], [&](unsigned tile) { task_b<PerThread>(problem, tile); });
    grid.sync();
    take_tiles(tiles, taken[1], [&](unsigned tile) { task_c<PerThread>(problem, tile); });
}

template <unsigned PerThread>
void launch_tasks(const Problem& problem) {
    const unsigned tiles = tile_count<PerThread>(problem);
    gpulab::launch_cooperative(all_tasks<PerThread>, {tiles, problem.block}, problem, tiles,
                               gpulab::scratch<unsigned>(2));
}

} // namespace

void solve(const Problem& problem) {
    // A small array needs small tiles to reach every multiprocessor.
    if (tile_count<large>(problem) < gpulab::multiprocessors()) {
        launch_tasks<per_thread>(problem);
    } else {
        launch_tasks<large>(problem);
    }
}
