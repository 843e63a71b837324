// Register tiles, arranged so that a warp nearly always has a multiply-add to issue:
//
// - Shared memory has several stages, each with a tile of A and one of B. Asynchronous copies fill
//   the later stages while the threads multiply from the first.
// - A thread loads its items for the next step along k before it multiplies those of this step.
// - A first kernel copies A and B into bands, with A transposed. Then every load has 16 bytes and
//   needs hardly any address arithmetic, whatever the sizes. That gains more than the copy costs.
#include "bands.cuh"

#include <cuda_pipeline_primitives.h>

namespace {

constexpr unsigned threads = 128; // 2 x 2 warps, each of 4 x 8 lanes
constexpr unsigned depth = 8;
constexpr unsigned stages = 4;

// One item of each line of a band.
using Slice = float[band_lines];

__global__ void write_bands(Problem p, Bands bands, Slice* slices) {
    float items[step_items];
    bands.load_line(items, p);
    Slice* step = slices + (std::uint64_t{blockIdx.y} * bands.steps + blockIdx.x) * step_items;
#pragma unroll
    for (unsigned d = 0; d < step_items; ++d) {
        step[d][threadIdx.x] = items[d];
    }
}

template <unsigned Side>
struct alignas(16) Stage {
    float a[depth][Side];
    float b[depth][Side];
};

// A thread's share of the copies from one matrix, whose tiles start at this line of the bands.
template <unsigned Side>
class Copier {
public:
    __device__ Copier(const Slice* slices, const Bands& bands, unsigned line)
        : from_(&slices[std::uint64_t{line / band_lines} * bands.steps * step_items + row()]
                       [line % band_lines + column()]) {}

    // Starts to copy the next tile.
    __device__ void start(float (&tile)[depth][Side]) {
#pragma unroll
        for (std::size_t done = 0; done < depth; done += threads * 4 / Side) {
            __pipeline_memcpy_async(&tile[done + row()][column()], from_ + done * band_lines,
                                    sizeof(float4));
        }
        from_ += std::size_t{depth} * band_lines;
    }

private:
    __device__ static unsigned row() { return threadIdx.x * 4 / Side; }
    __device__ static unsigned column() { return threadIdx.x * 4 % Side; }

    const float* from_;
};

// A thread's items of C: 16 x 8 in a tile of 128 x 128. They are squares of 4 x 4, which lie 16
// rows and 32 columns apart.
template <unsigned Side>
struct ThreadTile {
    static constexpr unsigned rows = Side / 8;
    static constexpr unsigned columns = Side / 16;

    struct Operands {
        float a[rows];
        float b[columns];
    };

    float sums[rows][columns] = {};

    // Lanes that are next to each other share their columns, and lanes two apart their rows. Shared
    // memory serves a 16-byte load faster if such neighbours ask for the same address.
    __device__ static unsigned row(unsigned i) {
        const unsigned lane = threadIdx.x % 32;
        return threadIdx.x / 64 * (Side / 2) + (lane / 16 * 2 + lane % 2) * 4 + i / 4 * 16 + i % 4;
    }
    __device__ static unsigned column(unsigned j) {
        return threadIdx.x / 32 % 2 * (Side / 2) + threadIdx.x / 2 % 8 * 4 + j / 4 * 32 + j % 4;
    }

    __device__ static void load_four(float* to, const float* from) {
        const float4 four = *reinterpret_cast<const float4*>(from);
        to[0] = four.x;
        to[1] = four.y;
        to[2] = four.z;
        to[3] = four.w;
    }

    __device__ static void load(Operands& to, const Stage<Side>& stage, unsigned d) {
#pragma unroll
        for (unsigned i = 0; i < rows; i += 4) {
            load_four(&to.a[i], &stage.a[d][row(i)]);
        }
#pragma unroll
        for (unsigned j = 0; j < columns; j += 4) {
            load_four(&to.b[j], &stage.b[d][column(j)]);
        }
    }

    // Every other row goes backwards, so each multiply-add shares an operand with the one before.
    __device__ void add(const Operands& operands) {
#pragma unroll
        for (unsigned i = 0; i < rows; ++i) {
#pragma unroll
            for (unsigned turn = 0; turn < columns; ++turn) {
                const unsigned j = i % 2 == 0 ? turn : columns - 1 - turn;
                sums[i][j] += operands.a[i] * operands.b[j];
            }
        }
    }

    // One float at a time. A wider store would need its sums in neighbouring registers, and that
    // slows the multiply-adds: they then read two operands from one bank of the register file.
    __device__ void store(const Problem& p, unsigned top, unsigned left) const {
#pragma unroll
        for (unsigned i = 0; i < rows; ++i) {
#pragma unroll
            for (unsigned j = 0; j < columns; ++j) {
                if (top + row(i) < p.m && left + column(j) < p.n) {
                    p.c[(top + row(i)) * p.n + left + column(j)] = sums[i][j];
                }
            }
        }
    }
};

// Two blocks share a multiprocessor, so that one works while the other is at a barrier.
template <unsigned Side>
__global__ void __launch_bounds__(threads, 2)
    multiply(Problem p, Bands bands, const Slice* slices) {
    __shared__ Stage<Side> ring[stages];
    const unsigned top = blockIdx.y * Side;
    const unsigned left = blockIdx.x * Side;
    const unsigned tiles = (static_cast<unsigned>(p.k) + depth - 1) / depth;

    // Each tile is one batch of copies. Batches after the last tile are empty, so that "all but the
    // latest stages - 2" always means "up to the next tile".
    Copier<Side> a(slices, bands, top);
    Copier<Side> b(slices, bands, bands.of_a * band_lines + left);
    const auto start_tile = [&](unsigned tile) {
        if (tile < tiles) {
            a.start(ring[tile % stages].a);
            b.start(ring[tile % stages].b);
        }
        __pipeline_commit();
    };
    for (unsigned tile = 0; tile < stages - 1; ++tile) {
        start_tile(tile);
    }
    __pipeline_wait_prior(stages - 2);
    __syncthreads();

    ThreadTile<Side> own;
    typename ThreadTile<Side>::Operands operands[2];
    own.load(operands[0], ring[0], 0);
#pragma unroll 1
    for (unsigned tile = 0; tile < tiles; ++tile) {
        // This overwrites the tile before, which every thread had read by the last barrier.
        start_tile(tile + stages - 1);
#pragma unroll
        for (unsigned d = 0; d < depth - 1; ++d) {
            own.load(operands[(d + 1) % 2], ring[tile % stages], d + 1);
            own.add(operands[d % 2]);
        }
        __pipeline_wait_prior(stages - 2);
        __syncthreads();
        own.load(operands[0], ring[min(tile + 1, tiles - 1) % stages], 0);
        own.add(operands[1]);
    }
    own.store(p, top, left);
}

} // namespace

void solve(const Problem& p) {
    const Bands bands(p);
    auto* slices = gpulab::scratch<Slice>(bands.count() * bands.steps * step_items);
    gpulab::launch(write_bands, bands.shape(), p, bands, slices);

    // Large tiles need fewer loads, but only pay if they are full and every multiprocessor gets
    // one.
    const bool is_large = (p.m / 128) * (p.n / 128) >= gpulab::multiprocessors();
    const unsigned side = is_large ? 128 : 64;
    const dim3 blocks(gpulab::blocks_for(p.n, side), gpulab::blocks_for(p.m, side));
    gpulab::launch(is_large ? multiply<128> : multiply<64>, {blocks, threads}, p, bands, slices);
}
