// Merrill and Garland's scan with decoupled look-back, which reads and writes each element once. A
// block loads a tile into registers, publishes the tile's sum, collects the sums of the tiles
// before it, and stores its results.
//
// A block has no loads under way while it waits for other tiles. To keep memory busy meanwhile, it
// first asks the L2 cache to fetch a tile that a later block will need.
#include "problem.h"
#include "tile_status.cuh"

#include <gpulab/kernel.h>

namespace {

using gpulab::warp_lanes;

constexpr unsigned tile_vectors = 2048; // of 16 bytes each

// Blocks may start in any order. They take their tiles from this counter, so a block waits only for
// blocks that are already running. The last block's atomicInc wraps it round to 0 for the next
// launch, so two launches of the scan must not overlap.
__device__ unsigned next_tile = 0;

__global__ void clear_status(TileStatus* status, unsigned tiles) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;"); // the scan may start to load its tiles
#endif
    if (const std::uint64_t tile = gpulab::global_thread(); tile < tiles) {
        status[tile].publish(Known::nothing, 0);
    }
}

__device__ void wait_for_clear_status() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ void prefetch_later_tile([[maybe_unused]] const uint4* x,
                                    [[maybe_unused]] unsigned tile) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // 2 MiB. Much further ahead, the data would leave the cache again before it is used.
    constexpr unsigned tiles_ahead = 64;
    if (tile + tiles_ahead + 1 < gridDim.x) { // the last tile may be incomplete
        const uint4* later = x + std::uint64_t{tile + tiles_ahead} * tile_vectors;
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(later),
                     "n"(tile_vectors * sizeof(uint4)));
    }
#endif
}

// The one to three elements after the last whole vector.
__device__ void scan_leftovers(const Problem& p, unsigned sum) {
#pragma unroll 1
    for (std::uint64_t i = p.n / 4 * 4; i < p.n; ++i) {
        sum += p.x[i];
        p.y[i] = sum;
    }
}

template <unsigned Threads>
__global__ void __launch_bounds__(Threads) scan(Problem p, TileStatus* status) {
    constexpr unsigned warps = Threads / warp_lanes;
    constexpr unsigned loads = tile_vectors / Threads;
    __shared__ unsigned tile;
    __shared__ unsigned warp_sums[warps];
    __shared__ unsigned before_tile;
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned warp = threadIdx.x / warp_lanes;
    const auto* x = reinterpret_cast<const uint4*>(p.x);
    auto* y = reinterpret_cast<uint4*>(p.y);

    if (threadIdx.x == 0) {
        tile = gridDim.x > 1 ? atomicInc(&next_tile, gridDim.x - 1) : 0;
        prefetch_later_tile(x, tile);
    }
    __syncthreads();

    // A warp has `loads` consecutive rows of 32 vectors, and each lane has one vector of every row.
    const std::uint64_t start = std::uint64_t{tile} * tile_vectors;
    const auto count =
        static_cast<unsigned>(std::min<std::uint64_t>(p.n / 4 - start, +tile_vectors));
    const unsigned first = warp * loads * warp_lanes + lane;
    x += start + first;
    y += start + first;
    uint4 items[loads];
    unsigned sum = 0;
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
        const unsigned offset = k * warp_lanes;
        items[k] = first + offset < count ? x[offset] : uint4{};
    }
    for (const uint4& item : items) {
        sum += item.x + item.y + item.z + item.w;
    }
    sum = gpulab::warp_sum(sum);
    if (lane == 0) {
        warp_sums[warp] = sum;
    }
    __syncthreads();

    unsigned tile_sum = 0;
    unsigned before_row = 0;
    for (unsigned other = 0; other < warps; ++other) {
        tile_sum += warp_sums[other];
        before_row += other < warp ? warp_sums[other] : 0;
    }
    if (warp == 0) {
        wait_for_clear_status();
        const unsigned earlier = gridDim.x > 1 ? look_back(status, tile, tile_sum) : 0;
        if (lane == 0) {
            before_tile = earlier;
        }
    }
    __syncthreads();

    before_row += before_tile;
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
        const uint4 item = items[k];
        const unsigned in_row = gpulab::warp_inclusive_sum(item.x + item.y + item.z + item.w);
        const unsigned last = before_row + in_row;
        before_row += __shfl_sync(gpulab::all_lanes, in_row, warp_lanes - 1);
        if (const unsigned offset = k * warp_lanes; first + offset < count) {
            __stcs(y + offset, make_uint4(last - item.w - item.z - item.y, last - item.w - item.z,
                                          last - item.w, last));
        }
    }
    if (threadIdx.x == 0 && tile == gridDim.x - 1) {
        scan_leftovers(p, before_tile + tile_sum);
    }
}

template <unsigned Threads>
void launch_scan(const Problem& problem, unsigned tiles) {
    constexpr unsigned clearing_threads = 256;
    auto* status = gpulab::scratch<TileStatus>(tiles);
    cudaLaunchConfig_t config{};
    config.gridDim = tiles;
    config.blockDim = Threads;
    cudaLaunchAttribute start_early{};
    if (tiles > 1) {
        gpulab::launch(clear_status,
                       {gpulab::blocks_for(tiles, clearing_threads), clearing_threads}, status,
                       tiles);
        // The two kernels may overlap only if the scan was compiled with its wait.
        cudaFuncAttributes compiled{};
        gpulab::check(cudaFuncGetAttributes(&compiled, scan<Threads>), "cudaFuncGetAttributes");
        start_early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        start_early.val.programmaticStreamSerializationAllowed = 1;
        config.attrs = &start_early;
        config.numAttrs = compiled.ptxVersion >= 90 ? 1 : 0;
    }
    gpulab::check(cudaLaunchKernelEx(&config, scan<Threads>, problem, status), "kernel launch");
}

} // namespace

void solve(const Problem& problem) {
    const unsigned tiles = gpulab::blocks_for(problem.n / 4, tile_vectors);
    // Many threads finish one tile sooner. Few threads leave more registers for the data, so that
    // more tiles are under way at once, which counts once there are enough tiles to fill the GPU.
    if (tiles <= 3 * gpulab::multiprocessors()) {
        launch_scan<512>(problem, tiles);
    } else {
        launch_scan<128>(problem, tiles);
    }
}
