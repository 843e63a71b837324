// The tiled product of bitset.cu on the tensor cores, where one instruction of a warp ANDs and
// counts 16 x 8 pairs over 256 links. The rest of this file is about keeping that instruction fed:
//
// - `pack` writes the bits in the order that the instruction wants them, so that every later copy
//   is of consecutive bytes, and shared memory has no bank conflicts.
// - Copies into shared memory run three stages ahead of the arithmetic, and loads into registers
//   run one fragment ahead of it. From compute capability 9.0 the copy engine does the former.
// - Only tiles on or above the diagonal run, and their counts never leave the registers.
//
// From compute capability 10.0 the instruction is a call to a routine made of 8-bit products, and
// on 12.0 each bulk copy makes a call too. The result of a case says that it is imitated.
#include "tally.h"

// Older GPUs lack the instruction. The lab skips them, but the file is compiled for them too.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define HAS_BIT_MMA
#include <cooperative_groups.h>
#include <cuda/barrier>
#else
#pragma nv_diag_suppress declared_but_not_referenced
#endif

namespace {

using namespace outlinks;

// A fragment is 16 rows by 256 links. It is stored as four quarters of 8 rows by 16 bytes: the
// upper and the lower rows of the first 128 links, then those of the other 128.
constexpr unsigned fragment_rows = 16;
constexpr unsigned step_links = 256;
using Fragment = uint4[warp_lanes];

// A block is 2 x 2 warps, and a warp has 4 x 4 fragments of pairs: 128 counts in each thread.
constexpr unsigned warp_fragments = 4;
constexpr unsigned tile_fragments = 2 * warp_fragments;
constexpr unsigned tile = tile_fragments * fragment_rows;
constexpr unsigned threads = 4 * warp_lanes;
constexpr unsigned blocks_per_multiprocessor = 3; // while one waits at a barrier, two work

constexpr unsigned slab_steps = 2; // steps of 256 links from one barrier to the next
constexpr unsigned stages = 4;
constexpr unsigned group = 8; // group x group tiles run together, and share their rows in L2
constexpr unsigned pack_threads = 256;

// What a tile's rows contribute to one stage.
struct Slab {
    Fragment fragments[slab_steps][tile_fragments];
};

struct Stage {
    Slab left;
    Slab right;
};

// The whole matrix, padded with zeros: `slabs` in a row for each of `tiles` bands of rows.
struct Bits {
    Slab* data;
    unsigned tiles;
    unsigned slabs;
};

// Sixteen links as the low four bits of each byte. A count does not depend on the order of the
// links as long as all rows agree on it, so any shuffle that is cheap will do.
__device__ unsigned squeeze(const Problem& problem, std::uint64_t row, std::uint64_t column) {
    if (row >= problem.n || column >= problem.n) {
        return 0;
    }
    const uint4 bytes =
        __ldcs(reinterpret_cast<const uint4*>(problem.links + row * problem.pitch + column));
    return bytes.x | bytes.y << 1 | bytes.z << 2 | bytes.w << 3;
}

// A warp makes a fragment, and the warps of a block read neighbouring stretches of the same rows.
__global__ void pack(Problem problem, Bits bits) {
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned step = gpulab::global_thread() / warp_lanes;
    if (step >= bits.slabs * slab_steps) {
        return;
    }
    if (step == 0 && blockIdx.y == 0 && lane == 0) {
        *problem.total = 0; // here, to spare two calls of cudaMemset
        *problem.max_pair = 0;
    }
    unsigned words[4];
    for (unsigned quarter = 0; quarter < 4; ++quarter) {
        const unsigned row = blockIdx.y * fragment_rows + quarter % 2 * 8 + lane / 4;
        const unsigned column = step * step_links + quarter / 2 * 128 + lane % 4 * 16;
        words[quarter] = squeeze(problem, row, column) | squeeze(problem, row, column + 64) << 4;
    }
    Slab& slab = bits.data[blockIdx.y / tile_fragments * bits.slabs + step / slab_steps];
    auto* fragment =
        reinterpret_cast<unsigned*>(slab.fragments[step % slab_steps][blockIdx.y % tile_fragments]);
    for (unsigned quarter = 0; quarter < 4; ++quarter) {
        fragment[quarter * warp_lanes + lane] = words[quarter];
    }
}

#ifdef HAS_BIT_MMA

// Lanes 8q to 8q + 7 name the rows of a quarter, and each lane gets its word of it in register q.
__device__ uint4 load_fragment(const uint4& row) {
    uint4 words{};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&row)))
                 : "memory");
    return words;
}

// Adds 16 rows against 8. Lane l holds the pairs of rows l / 4 and l / 4 + 8 of the 16 with rows
// 2 (l % 4) and 2 (l % 4) + 1 of the 8.
__device__ void and_popc(unsigned* counts, uint4 sixteen, uint2 eight) {
    asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(counts[0]), "+r"(counts[1]), "+r"(counts[2]), "+r"(counts[3])
                 : "r"(sixteen.x), "r"(sixteen.y), "r"(sixteen.z), "r"(sixteen.w), "r"(eight.x),
                   "r"(eight.y));
}

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// Brings two bands of rows through shared memory, slab by slab. Every thread of the block must make
// the same calls.
struct Ring {
    Stage* slots;
    Barrier* filled; // one for each slot
    const Slab* left;
    const Slab* right;
    unsigned slabs;

    __device__ void start_copy(unsigned slab) const {
        if (slab < slabs) {
            const auto block = cooperative_groups::this_thread_block();
            const cuda::aligned_size_t<16> bytes(sizeof(Slab));
            const unsigned slot = slab % stages;
            cuda::memcpy_async(block, &slots[slot].left, &left[slab], bytes, filled[slot]);
            cuda::memcpy_async(block, &slots[slot].right, &right[slab], bytes, filled[slot]);
        }
    }

    // Waits for the slab, and also for all threads, so the slot before it is free afterwards.
    __device__ const Stage* wait_for(unsigned slab) const {
        filled[slab % stages].arrive_and_wait();
        return &slots[slab % stages];
    }
};

using Counts = unsigned[warp_fragments][warp_fragments][8];

// Counts the pairs of the ring's two bands. This warp takes the fragments from `first` on.
__device__ void multiply(Counts& counts, const Ring& ring, uint2 first) {
    for (unsigned slab = 0; slab < stages; ++slab) {
        ring.start_copy(slab);
    }
    const Stage* stage = ring.wait_for(0);

    // The right operand is used 8 rows at a time, so it swaps its two middle quarters.
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned swapped = lane % 8 + (lane & 8) * 2 + (lane & 16) / 2;
    const auto load_left = [&](unsigned step, unsigned i) {
        return load_fragment(stage->left.fragments[step][first.y + i][lane]);
    };
    const auto load_right = [&](unsigned step, unsigned j) {
        return load_fragment(stage->right.fragments[step][first.x + j][swapped]);
    };

    uint4 rows[warp_fragments];
    for (unsigned i = 0; i < warp_fragments; ++i) {
        rows[i] = load_left(0, i);
    }
    uint4 upcoming = load_right(0, 0);

    for (unsigned slab = 0; slab < ring.slabs; ++slab) {
#pragma unroll
        for (unsigned turn = 1; turn <= slab_steps * warp_fragments; ++turn) {
            const unsigned j = (turn - 1) % warp_fragments;
            const unsigned upcoming_step = turn / warp_fragments % slab_steps;
            if (turn == slab_steps * warp_fragments) {
                const Stage* next = ring.wait_for(slab + 1);
                stage = slab + 1 < ring.slabs ? next : stage; // the last loads go unused
            }
            const uint4 columns = upcoming;
            upcoming = load_right(upcoming_step, turn % warp_fragments);
#pragma unroll
            for (unsigned i = 0; i < warp_fragments; ++i) {
                and_popc(&counts[i][j][0], rows[i], {columns.x, columns.y});
                and_popc(&counts[i][j][4], rows[i], {columns.z, columns.w});
                if (j == warp_fragments - 1) {
                    rows[i] = load_left(upcoming_step, i);
                }
            }
        }
        ring.start_copy(slab + stages);
    }
}

// The groups are numbered down each column of the upper triangle, so column c starts at
// c (c + 1) / 2.
__device__ uint2 own_tile() {
    const unsigned number = blockIdx.x / (group * group);
    const auto column = static_cast<unsigned>((sqrt(8.0 * number + 1) - 1) / 2);
    const unsigned row = number - column * (column + 1) / 2;
    return {column * group + blockIdx.x % group, row * group + blockIdx.x / group % group};
}

// `lead` is j - i for the thread's first pair. With `Masked`, only pairs with i < j are taken.
template <bool Masked>
__device__ Tally tally_of(const Counts& counts, int lead) {
    unsigned total = 0; // 128 counts of at most n fit up to n = 2^25
    unsigned most = 0;
#pragma unroll
    for (int item = 0; item < int{warp_fragments * warp_fragments * 8}; ++item) {
        const int i = item / 8 / int{warp_fragments};
        const int j = item / 8 % int{warp_fragments};
        const int down = i * 16 + item / 2 % 2 * 8;
        const int across = j * 16 + item / 4 % 2 * 8 + item % 2;
        const unsigned mutual = !Masked || down < lead + across ? counts[i][j][item % 8] : 0;
        total += mutual;
        most = max(most, mutual);
    }
    return {total, most};
}

__global__ __launch_bounds__(threads, blocks_per_multiprocessor) void count_tile(Problem problem,
                                                                                 Bits bits) {
    const uint2 place = own_tile();
    if (place.y > place.x || place.x >= bits.tiles) {
        return;
    }
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ Barrier filled[stages];
    if (threadIdx.x < stages) {
        init(&filled[threadIdx.x], threads);
    }
    __syncthreads();

    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned warp = threadIdx.x / warp_lanes;
    const uint2 first{warp % 2 * warp_fragments, warp / 2 * warp_fragments};
    Counts counts = {};
    multiply(counts,
             {gpulab::dynamic_shared<Stage>(), filled,
              bits.data + std::uint64_t{place.y} * bits.slabs,
              bits.data + std::uint64_t{place.x} * bits.slabs, bits.slabs},
             first);

    const int lead = static_cast<int>(first.x * fragment_rows + lane % 4 * 2) -
                     static_cast<int>(first.y * fragment_rows + lane / 4);
    publish_per_warp(problem, place.x == place.y ? tally_of<true>(counts, lead)
                                                 : tally_of<false>(counts, lead));
}

#else
__global__ void count_tile(Problem, Bits) {}
#endif

} // namespace

void solve(const Problem& problem) {
    using gpulab::blocks_for;
    const unsigned tiles = blocks_for(problem.n, tile);
    const unsigned slabs = blocks_for(problem.n, std::uint64_t{slab_steps} * step_links);
    const Bits bits{gpulab::scratch<Slab>(std::uint64_t{tiles} * slabs), tiles, slabs};
    const dim3 fragments(blocks_for(std::uint64_t{slabs} * slab_steps, pack_threads / warp_lanes),
                         tiles * tile_fragments);
    const unsigned groups = blocks_for(tiles, group);
    const unsigned blocks = groups * (groups + 1) / 2 * group * group;

    gpulab::launch(pack, {fragments, pack_threads}, problem, bits);
    gpulab::launch(count_tile, {blocks, threads, stages * sizeof(Stage)}, problem, bits);
}
