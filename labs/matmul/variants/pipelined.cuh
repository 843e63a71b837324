// Register tiles, arranged so that a warp nearly always has a multiply-add to issue:
//
// - Shared memory has several stages, each with a tile of A and one of B. Asynchronous copies fill
//   the later stages while the threads multiply from the first.
// - A thread loads its items for the next step along k before it multiplies those of this step.
// - The tile of A is stored transposed, so that one load gives four rows of it.
// - The loop tests no edges. Beyond the last row or column it reads that one again, and the sums
//   there are never stored. If k leaves a short tile, that one comes first, before the loop.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

#include <cuda_pipeline_primitives.h>

namespace {
namespace fp32 {

constexpr unsigned threads = 128; // 2 x 2 warps, each of 4 x 8 lanes
constexpr unsigned depth = 8;
constexpr unsigned stages = 4;

template <unsigned Side>
struct alignas(16) Stage {
    float a[depth][Side + 4]; // the padding spreads a warp's copies over all banks
    float b[depth][Side];
};

// A thread's share of the copies. If n is a multiple of 4, `Width` is 4, and B goes in 16 bytes.
template <unsigned Side, unsigned Width>
class Copier {
public:
    __device__ Copier(const Problem& p, unsigned top, unsigned left)
        : a_(p.a + top * p.k + a_depth()),
          b_(p.b + b_depth() * p.n + min(left + b_column(), static_cast<unsigned>(p.n) - Width)),
          n_(p.n) {
#pragma unroll
        for (unsigned i = 0; i < a_copies; ++i) {
            a_offsets_[i] =
                min(a_row(i), static_cast<unsigned>(p.m) - 1 - top) * static_cast<unsigned>(p.k);
        }
    }

    // Starts to copy the next `count` columns of A and rows of B. The rest of the stage is zeros.
    __device__ void start(Stage<Side>& stage, unsigned count) {
#pragma unroll
        for (unsigned i = 0; i < a_copies; ++i) {
            copy<1>(&stage.a[a_depth()][a_row(i)], a_ + a_offsets_[i], a_depth() < count);
        }
#pragma unroll
        for (unsigned done = 0; done < depth; done += b_rows_at_once) {
            copy<Width>(&stage.b[done + b_depth()][b_column()], b_ + done * n_,
                        done + b_depth() < count);
        }
        a_ += count;
        b_ += count * n_;
    }

private:
    static constexpr unsigned a_copies = Side * depth / threads;
    static constexpr unsigned b_rows_at_once = threads * Width / Side;

    __device__ static unsigned a_depth() { return threadIdx.x % depth; }
    __device__ static unsigned a_row(unsigned i) {
        return i * (threads / depth) + threadIdx.x / depth;
    }
    __device__ static unsigned b_depth() { return threadIdx.x * Width / Side % b_rows_at_once; }
    __device__ static unsigned b_column() { return threadIdx.x * Width % Side; }

    template <unsigned Floats>
    __device__ static void copy(float* to, const float* from, bool exists) {
        if (exists) {
            __pipeline_memcpy_async(to, from, Floats * sizeof(float));
            return;
        }
        for (unsigned i = 0; i < Floats; ++i) {
            to[i] = 0;
        }
    }

    const float* a_;
    const float* b_;
    std::uint64_t n_;
    unsigned a_offsets_[a_copies];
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

    template <unsigned Width>
    __device__ void store(const Problem& p, unsigned top, unsigned left) const {
#pragma unroll
        for (unsigned i = 0; i < rows; ++i) {
#pragma unroll
            for (unsigned j = 0; j < columns; j += Width) {
                if (top + row(i) >= p.m || left + column(j) >= p.n) {
                    continue;
                }
                float* to = p.c + (top + row(i)) * p.n + left + column(j);
                if constexpr (Width == 4) {
                    *reinterpret_cast<float4*>(to) =
                        make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
                } else {
                    *to = sums[i][j];
                }
            }
        }
    }
};

// Two blocks share a multiprocessor, so that one works while the other is at a barrier.
template <unsigned Side, unsigned Width>
__global__ void __launch_bounds__(threads, 2) multiply(Problem p) {
    __shared__ Stage<Side> ring[stages];
    const unsigned top = blockIdx.y * Side;
    const unsigned left = blockIdx.x * Side;
    const unsigned tiles = (static_cast<unsigned>(p.k) + depth - 1) / depth;

    // Each tile is one batch of copies. Batches after the last tile are empty, so that "all but the
    // latest stages - 2" always means "up to the next tile".
    Copier<Side, Width> copier(p, top, left);
#pragma unroll
    for (unsigned tile = 0; tile < stages - 1; ++tile) {
        if (tile < tiles) {
            copier.start(ring[tile], tile == 0 ? (p.k - 1) % depth + 1 : depth);
        }
        __pipeline_commit();
    }
    __pipeline_wait_prior(stages - 2);
    __syncthreads();

    ThreadTile<Side> own;
    typename ThreadTile<Side>::Operands operands[2];
    own.load(operands[0], ring[0], 0);
#pragma unroll 1
    for (unsigned tile = 0; tile < tiles; ++tile) {
        // This overwrites the tile before, which every thread had read by the last barrier.
        if (tile + stages - 1 < tiles) {
            copier.start(ring[(tile + stages - 1) % stages], depth);
        }
        __pipeline_commit();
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
    own.template store<Width>(p, top, left);
}

template <unsigned Side>
void launch_tiles(const Problem& p) {
    const dim3 blocks(gpulab::blocks_for(p.n, Side), gpulab::blocks_for(p.m, Side));
    gpulab::launch(p.n % 4 == 0 ? multiply<Side, 4> : multiply<Side, 1>, {blocks, threads}, p);
}

// Large tiles need fewer loads, but only pay if they are full and every multiprocessor gets one.
inline void launch(const Problem& p) {
    if ((p.m / 128) * (p.n / 128) >= gpulab::multiprocessors()) {
        launch_tiles<128>(p);
    } else {
        launch_tiles<64>(p);
    }
}

} // namespace fp32
} // namespace
