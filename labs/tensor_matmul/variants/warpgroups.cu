// Hopper's way. One thread has the TMA fill a ring of tiles, and two warpgroups multiply them with
// wgmma, straight from shared memory. No thread computes an address or loads a factor.
//
// - Two blocks form a cluster, one above the other. Each fetches half of B's tile for both.
// - A block stays for many tiles of C, so the ring never runs dry between them.
// - A finished tile waits in registers, and is stored while the next one is multiplied.
#include "problem.h"

#include <gpulab/wgmma.h>

namespace {

using gpulab::Panel;
using gpulab::panel_columns;
using gpulab::warpgroup_threads;

constexpr unsigned consumers = 2; // warpgroups that multiply
constexpr unsigned threads = (1 + consumers) * warpgroup_threads;
constexpr unsigned tile_rows = 64 * consumers;
constexpr unsigned depth = panel_columns;
constexpr unsigned cluster_blocks = 2;

template <unsigned Columns>
struct Shared {
    static constexpr unsigned panels = Columns / panel_columns;

    struct Stage {
        Panel<tile_rows> a;
        Panel<depth> b[panels];
    };

    static constexpr unsigned stages = 192 * 1024 / sizeof(Stage);

    Stage tiles[stages];
    Panel<16> leaving[4 * consumers][2]; // for each warp
    gpulab::Ring<stages> ring;
};

struct Work {
    CUtensorMap a;
    CUtensorMap b;
    CUtensorMap c;
    unsigned down; // tiles of a whole cluster
    unsigned across;
    unsigned steps; // along k
};

#if GPULAB_HAS_WGMMA

using gpulab::Corner;

constexpr unsigned band_tiles = 8;

// Calls `visit(corner)` for each of this block's tiles of C. The clusters go to and fro along bands
// of C, so that those which run together need the same parts of A and B from the L2 cache.
template <unsigned Columns, class Visit>
__device__ void for_each_tile(const Work& work, Visit visit) {
    for (unsigned tile = blockIdx.x / cluster_blocks; tile < work.down * work.across;
         tile += gridDim.x / cluster_blocks) {
        const unsigned band = tile / (band_tiles * work.across);
        const unsigned in_band = tile % (band_tiles * work.across);
        const unsigned height = min(band_tiles, work.down - band * band_tiles);
        const unsigned row = band * band_tiles + in_band % height;
        const unsigned column = in_band / height;
        visit(Corner{(row * cluster_blocks + blockIdx.x % cluster_blocks) * tile_rows,
                     (band % 2 == 0 ? column : work.across - 1 - column) * Columns});
    }
}

template <unsigned Columns>
__device__ void produce(const Work& work, Shared<Columns>& shared) {
    unsigned step = 0;
    for_each_tile<Columns>(work, [&](Corner corner) {
        for (unsigned first = 0; first < work.steps * depth; first += depth, ++step) {
            auto& stage = shared.tiles[step % shared.stages];
            gpulab::Mbarrier& landed = shared.ring.full(step);
            shared.ring.wait_until_empty(step);
            landed.arrive_and_expect(sizeof stage);
            start_load(stage.a, work.a, {corner.row, first}, landed);
            for (unsigned panel = blockIdx.x % cluster_blocks; panel < shared.panels;
                 panel += cluster_blocks) {
                start_multicast(stage.b[panel], work.b,
                                {first, corner.column + panel * panel_columns}, landed,
                                cluster_blocks);
            }
        }
    });
}

// A warp's 16 rows of a finished tile.
template <unsigned Columns>
struct Finished {
    unsigned squares[Columns / 4];
    Corner corner;
    unsigned panels_left = 0;
    unsigned stored = 0; // panels of all tiles so far

    __device__ void store_panel(const CUtensorMap& c, Panel<16> (&leaving)[2]) {
        gpulab::wait_for_stores<1>();
        start_store(c, corner, squares, leaving[stored++ % 2]);
        --panels_left;
        corner.column += panel_columns;
        // Registers cannot be indexed by a variable, so the next panel moves to the front.
#pragma unroll
        for (unsigned i = 16; i < Columns / 4; ++i) {
            squares[i - 16] = squares[i];
        }
    }

    __device__ void store_rest(const CUtensorMap& c, Panel<16> (&leaving)[2]) {
#pragma unroll 1
        while (panels_left > 0) {
            store_panel(c, leaving);
        }
    }
};

template <unsigned Columns>
__device__ void consume(const Work& work, Shared<Columns>& shared, unsigned warp) {
    const auto release = [&](unsigned step) {
        if (const unsigned lane = threadIdx.x % 32; lane < cluster_blocks) {
            shared.ring.empty(step).arrive_in_block(lane);
        }
    };
    float sums[Columns / 2] = {};
    Finished<Columns> finished{};
    unsigned step = 0;
    for_each_tile<Columns>(work, [&](Corner corner) {
#pragma unroll 1
        for (unsigned done = 0; done < work.steps; ++done, ++step) {
            const auto& stage = shared.tiles[step % shared.stages];
            shared.ring.wait_until_full(step);
            gpulab::begin_products();
#pragma unroll
            for (unsigned d = 0; d < depth; d += 16) {
                start_product(sums, gpulab::AlongRows(&stage.a, warp / 4 * 64, d),
                              gpulab::DownColumns(stage.b, d, 0), done + d > 0);
            }
            gpulab::commit_products();
            gpulab::wait_for_products<1>();
            if (done > 0) {
                release(step - 1);
            }
            if (finished.panels_left > 0) {
                finished.store_panel(work.c, shared.leaving[warp]);
            }
        }
        finished.store_rest(work.c, shared.leaving[warp]);
        gpulab::wait_for_products<0>(sums);
        release(step - 1);
#pragma unroll
        for (unsigned i = 0; i < Columns / 2; i += 2) {
            finished.squares[i / 2] = gpulab::pack_bf16(sums[i], sums[i + 1]);
        }
        finished.corner = {corner.row + 16 * warp, corner.column};
        finished.panels_left = shared.panels;
    });
    finished.store_rest(work.c, shared.leaving[warp]);
    gpulab::wait_for_stores<0>();
}

#endif

template <unsigned Columns>
__global__ void __launch_bounds__(threads, 1)
    multiply([[maybe_unused]] const __grid_constant__ Work work) {
#if GPULAB_HAS_WGMMA
    auto& shared = gpulab::shared_panels<Shared<Columns>>();
    const unsigned warp = gpulab::uniform(threadIdx.x / 32);
    if (threadIdx.x == 0) {
        shared.ring.initialise(4 * consumers * cluster_blocks);
    }
    gpulab::arrive_in_cluster();
    gpulab::wait_for_cluster();
    if (warp < 4) {
        gpulab::lower_registers_to<40>();
        if (threadIdx.x == 0) {
            produce(work, shared);
        }
    } else {
        gpulab::raise_registers_to<232>();
        consume(work, shared, warp - 4);
    }
    // A block must stay for as long as the other may arrive at its barriers.
    gpulab::arrive_in_cluster();
    gpulab::wait_for_cluster();
#endif
}

struct Width {
    unsigned columns;
    void (*kernel)(Work);
    std::size_t shared_bytes;
};

template <unsigned Columns>
Width width_of() {
    return {Columns, multiply<Columns>, sizeof(Shared<Columns>)};
}

__global__ void copy_rows(bf16* to, std::uint64_t to_pitch, gpulab::Matrices from) {
    bf16* to_row = to + blockIdx.x * to_pitch;
    const bf16* from_row = from.items + blockIdx.x * from.pitch;
    // Several loads at a time, since each is only two bytes.
    constexpr unsigned batch = 8;
    for (unsigned first = threadIdx.x; first < from.columns; first += batch * blockDim.x) {
        bf16 items[batch];
        for (unsigned i = 0; i < batch; ++i) {
            items[i] = from_row[std::min<std::uint64_t>(first + i * blockDim.x, from.columns - 1)];
        }
        for (unsigned i = 0; i < batch; ++i) {
            if (first + i * blockDim.x < from.columns) {
                to_row[first + i * blockDim.x] = items[i];
            }
        }
    }
}

void copy(const gpulab::Matrices& to, const gpulab::Matrices& from) {
    if (to.items != from.items) {
        gpulab::launch(copy_rows, {static_cast<unsigned>(from.rows), 256},
                       const_cast<bf16*>(to.items), to.pitch, from);
    }
}

// The TMA needs each row to start at a multiple of 16 bytes. Other matrices get a stand-in.
gpulab::Matrices with_aligned_rows(gpulab::Matrices matrix) {
    if (matrix.pitch % 8 != 0) {
        matrix.pitch = (matrix.pitch + panel_columns - 1) / panel_columns * panel_columns;
        matrix.items = gpulab::scratch<bf16>(matrix.rows * matrix.pitch);
    }
    return matrix;
}

} // namespace

void solve(const Problem& p) {
    gpulab::require_wgmma();
    const gpulab::Matrices given[] = {
        {p.a, p.m, p.k, p.k}, {p.b, p.k, p.n, p.n}, {p.c, p.m, p.n, p.n}};
    const gpulab::Matrices a = with_aligned_rows(given[0]);
    const gpulab::Matrices b = with_aligned_rows(given[1]);
    const gpulab::Matrices c = with_aligned_rows(given[2]);
    const unsigned down = gpulab::blocks_for(p.m, std::uint64_t{tile_rows} * cluster_blocks);
    const unsigned clusters = gpulab::multiprocessors() / cluster_blocks;
    // A wide tile is the most efficient, but narrower ones may leave fewer blocks idle at the end.
    const auto time = [&](const Width& width) {
        const std::uint64_t tiles = std::uint64_t{down} * gpulab::blocks_for(p.n, width.columns);
        return std::uint64_t{gpulab::blocks_for(tiles, clusters)} * (width.columns + 32);
    };
    const Width width = std::min({width_of<256>(), width_of<192>(), width_of<128>()},
                                 [&](const Width& x, const Width& y) { return time(x) < time(y); });
    const Work work{map_panels(a, tile_rows),
                    map_panels(b, depth),
                    map_panels(c, 16),
                    down,
                    gpulab::blocks_for(p.n, width.columns),
                    gpulab::blocks_for(p.k, depth)};
    const unsigned blocks = std::min(down * work.across, clusters) * cluster_blocks;

    copy(a, given[0]);
    copy(b, given[1]);
    gpulab::launch_clusters(width.kernel, {blocks, threads, width.shared_bytes}, cluster_blocks,
                            work);
    copy(given[2], c);
}
