// A product as accurate as one in floats, from tensor cores that multiply only halves. It follows
// Ootomo and Yokota (arXiv 2203.03341). With each item split into high + low,
//
//     a b = a_low b_high + a_high b_low + a_high b_high + a_low b_low
//
// and the last term is too small to matter. That leaves three products of halves.
//
// Tensor cores round their sums toward zero, so over a long sum their errors do not cancel. Here
// they add only 16 items along k, starting from zero and with the small terms first. Ordinary
// additions, which round to nearest, keep the running sum.
#include "pipelined.cuh"
#include "split.cuh"

#include <mma.h>

namespace {

constexpr unsigned side = split::band_lines; // of a block's tile of C
constexpr unsigned threads = side;           // 2 x 2 warps
constexpr unsigned stages = 3;

// Below this k, a sum of floats has so few roundings that the two lost bits would show.
constexpr unsigned shortest_k = 128;

// The spare piece puts the same piece of 8 lines in different banks.
struct Line {
    split::Piece pieces[split::Tile::line_pieces + 1];
};

struct Stage {
    Line a[side];
    Line b[side];
};

// GPUs before 7.0 have no tensor cores. The lab skips them, but this file is compiled for them too.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700

namespace wmma = nvcuda::wmma;

constexpr unsigned fragment_side = 16;
constexpr unsigned warp_side = side / 2;
constexpr unsigned fragments = warp_side / fragment_side; // along each side of a warp's tile

using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// 16 lines of a stage, in the registers of a warp.
template <class Use, class Layout>
struct Halves {
    wmma::fragment<Use, 16, 16, 16, half, Layout> high;
    wmma::fragment<Use, 16, 16, 16, half, Layout> low;

    __device__ void load(const Line* lines) {
        const auto* halves = reinterpret_cast<const half*>(lines);
        wmma::load_matrix_sync(high, halves, sizeof(Line) / sizeof(half));
        wmma::load_matrix_sync(low, halves + split::depth, sizeof(Line) / sizeof(half));
    }
};

// Starts to copy this thread's line of a tile, and moves `from` on to the same line of the next.
__device__ void start_copy(Line& to, const split::Piece*& from) {
#pragma unroll
    for (unsigned i = 0; i < split::Tile::line_pieces; ++i, from += split::band_lines) {
        __pipeline_memcpy_async(&to.pieces[i], from, sizeof(split::Piece));
    }
}

__device__ void add_step(Sum (&sums)[fragments][fragments], const Line* a_lines,
                         const Line* b_lines) {
    Halves<wmma::matrix_b, wmma::col_major> b[fragments];
#pragma unroll
    for (std::size_t j = 0; j < fragments; ++j) {
        b[j].load(b_lines + j * fragment_side);
    }
#pragma unroll
    for (std::size_t i = 0; i < fragments; ++i) {
        Halves<wmma::matrix_a, wmma::row_major> a;
        a.load(a_lines + i * fragment_side);
#pragma unroll
        for (unsigned j = 0; j < fragments; ++j) {
            Sum part;
            wmma::fill_fragment(part, 0.0F);
            wmma::mma_sync(part, a.low, b[j].high, part);
            wmma::mma_sync(part, a.high, b[j].low, part);
            wmma::mma_sync(part, a.high, b[j].high, part);
#pragma unroll
            for (int e = 0; e < Sum::num_elements; ++e) {
                sums[i][j].x[e] += part.x[e];
            }
        }
    }
}

// Stores a row of fragments at C[top][left], and undoes the scaling. Which lane holds which item of
// a fragment is not documented, so they go through the warp's own part of shared memory.
__device__ void store_strip(const Sum (&sums)[fragments], const Problem& p, const split::Factors& f,
                            unsigned top, unsigned left) {
    constexpr unsigned stride = warp_side + 8;
    using Strip = float[fragment_side][stride];
    Strip& strip = gpulab::dynamic_shared<Strip>()[threadIdx.x / 32];
#pragma unroll
    for (std::size_t j = 0; j < fragments; ++j) {
        wmma::store_matrix_sync(&strip[0][j * fragment_side], sums[j], stride, wmma::mem_row_major);
    }
    __syncwarp();
    for (unsigned c = threadIdx.x % 32; c < warp_side && left + c < p.n; c += 32) {
        const int column_shift = f.shift(f.a_bands * side + left + c);
        for (unsigned r = 0; r < fragment_side && top + r < p.m; ++r) {
            p.c[(top + r) * p.n + left + c] = ldexpf(strip[r][c], -f.shift(top + r) - column_shift);
        }
    }
    __syncwarp();
}

__device__ void multiply_tile(const Problem& p, const split::Factors& f) {
    Stage* ring = gpulab::dynamic_shared<Stage>();
    const split::Piece* a = &f.band(blockIdx.y)->pieces[0][threadIdx.x];
    const split::Piece* b = &f.band(f.a_bands + blockIdx.x)->pieces[0][threadIdx.x];
    const unsigned warp_top = threadIdx.x / 64 * warp_side;
    const unsigned warp_left = threadIdx.x / 32 % 2 * warp_side;
    const auto start_step = [&](unsigned step, Stage& stage) {
        if (step < f.steps) {
            start_copy(stage.a[threadIdx.x], a);
            start_copy(stage.b[threadIdx.x], b);
        }
        __pipeline_commit();
    };

    for (unsigned step = 0; step < stages - 1; ++step) {
        start_step(step, ring[step]);
    }
    Sum sums[fragments][fragments];
#pragma unroll
    for (unsigned i = 0; i < fragments * fragments; ++i) {
        wmma::fill_fragment(sums[i / fragments][i % fragments], 0.0F);
    }
#pragma unroll 1
    for (unsigned step = 0, at = 0; step < f.steps; ++step, at = at == stages - 1 ? 0 : at + 1) {
        __pipeline_wait_prior(stages - 2);
        __syncthreads(); // this step's stage is full, and that of the step before is free
        start_step(step + stages - 1, ring[at == 0 ? stages - 1 : at - 1]);
        add_step(sums, ring[at].a + warp_top, ring[at].b + warp_left);
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < fragments; ++i) {
        store_strip(sums[i], p, f, blockIdx.y * side + warp_top + i * fragment_side,
                    blockIdx.x * side + warp_left);
    }
}

#else

__device__ void multiply_tile(const Problem&, const split::Factors&) {}

#endif

__global__ void __launch_bounds__(threads, 2) multiply(Problem p, split::Factors f) {
    multiply_tile(p, f);
}

} // namespace

void solve(const Problem& problem) {
    if (problem.k < shortest_k) {
        fp32::launch(problem);
        return;
    }
    const split::Factors f = split::make_factors(problem);
    gpulab::launch(multiply, {dim3(f.b_bands, f.a_bands), threads, stages * sizeof(Stage)}, problem,
                   f);
}
