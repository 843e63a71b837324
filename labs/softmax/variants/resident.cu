// A row is read once, and waits in registers until its total is known. It gets as many threads as
// that takes: part of a warp, a block, or a cluster of blocks, which tell each other their
// summaries through shared memory. A row that is too long even for that is read twice, as in
// online.
#include "online.cuh"
#include "problem.h"

#include <gpulab/cluster.h>

#include <bit>

namespace {

using gpulab::warp_lanes;

constexpr unsigned vectors = 8; // of four floats, in each thread
constexpr unsigned least_threads = 128;
constexpr unsigned usual_threads = 256;
constexpr unsigned most_threads = 1024;
constexpr unsigned most_blocks = 8; // in a cluster

// A thread's part of a row. Vectors must start at multiples of 16 bytes, so up to three items at
// each end of the row are loose. The first three threads take one from each end.
class Part {
public:
    __device__ Part(const Problem& p, std::uint64_t row, unsigned thread, unsigned threads)
        : thread_(thread), threads_(threads) {
        const unsigned columns = row < p.rows ? p.columns : 0;
        const unsigned before = min(static_cast<unsigned>(0 - row * columns) % 4, columns);
        first_ = row * columns + before;
        count_ = (columns - before) / 4;
        is_loose_[0] = thread < before;
        is_loose_[1] = thread < (columns - before) % 4;
    }

    __device__ Summary load(const float* x) {
        constexpr float none = -INFINITY;
        const auto* from = reinterpret_cast<const float4*>(x + first_);
#pragma unroll
        for (unsigned i = 0; i < vectors; ++i) {
            const unsigned at = thread_ + i * threads_;
            const float4 v = at < count_ ? from[at] : make_float4(none, none, none, none);
            memcpy(&items_[std::size_t{4} * i], &v, sizeof v);
        }
#pragma unroll
        for (unsigned end = 0; end < 2; ++end) {
            items_[4 * vectors + end] = is_loose_[end] ? x[loose(end)] : none;
        }
        return Summary::turn_into_powers(items_);
    }

    __device__ void store(float* y, float factor) const {
        auto* to = reinterpret_cast<float4*>(y + first_);
#pragma unroll
        for (unsigned i = 0; i < vectors; ++i) {
            const float* v = &items_[std::size_t{4} * i];
            if (const unsigned at = thread_ + i * threads_; at < count_) {
                to[at] = make_float4(v[0] * factor, v[1] * factor, v[2] * factor, v[3] * factor);
            }
        }
#pragma unroll
        for (unsigned end = 0; end < 2; ++end) {
            if (is_loose_[end]) {
                y[loose(end)] = items_[4 * vectors + end] * factor;
            }
        }
    }

private:
    __device__ std::uint64_t loose(unsigned end) const {
        return end == 0 ? first_ - 1 - thread_ : first_ + std::uint64_t{4} * count_ + thread_;
    }

    unsigned thread_;
    unsigned threads_;
    std::uint64_t first_; // the first item of the first vector
    unsigned count_;      // of the row's vectors
    bool is_loose_[2];
    float items_[4 * vectors + 2];
};

// Each warp sends its summary to every block of the cluster, and a barrier there counts the bytes.
class Exchange {
public:
    __device__ void prepare([[maybe_unused]] unsigned warps) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x == 0) {
            landed_.initialise(1);
            landed_.arrive_and_expect(warps * sizeof(Summary));
        }
        gpulab::arrive_in_cluster();
#endif
    }

    __device__ void send_in_cluster([[maybe_unused]] Summary summary,
                                    [[maybe_unused]] unsigned warp,
                                    [[maybe_unused]] unsigned blocks) {
#if __CUDA_ARCH__ >= 900
        gpulab::wait_for_cluster();
        if (const unsigned block = threadIdx.x % warp_lanes; block < blocks) {
            asm volatile(
                "st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 "
                "[%0], {%1, %2}, [%3];" ::"r"(gpulab::shared_address(&summaries_[warp], block)),
                "f"(summary.largest), "f"(summary.total),
                "r"(gpulab::shared_address(&landed_, block))
                : "memory");
        }
        landed_.wait(0);
#endif
    }

    __device__ void send_in_block(Summary summary) {
        if (threadIdx.x % warp_lanes == 0) {
            summaries_[threadIdx.x / warp_lanes] = summary;
        }
        __syncthreads();
    }

    __device__ Summary collect(unsigned warps) const {
        Summary all = Summary::of_nothing();
#pragma unroll 1
        for (unsigned warp = threadIdx.x % warp_lanes; warp < warps; warp += warp_lanes) {
            all.add(summaries_[warp]);
        }
        return all.of_warp();
    }

private:
    Summary summaries_[most_blocks * most_threads / warp_lanes];
    [[maybe_unused]] gpulab::Mbarrier landed_;
};

// A block has no loads under way while it waits for its total. To keep memory busy meanwhile, it
// asks the L2 cache to fetch what a later block will need.
__device__ void prefetch([[maybe_unused]] const Problem& p,
                         [[maybe_unused]] unsigned block_vectors) {
#if __CUDA_ARCH__ >= 900
    constexpr unsigned ahead = 1 << 17; // 2 MiB
    const std::uint64_t first = std::uint64_t{blockIdx.x} * block_vectors + ahead;
    if (threadIdx.x == 0 && first + block_vectors <= std::uint64_t{p.rows} * p.columns / 4) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(p.x + 4 * first),
                     "r"(block_vectors * 16));
    }
#endif
}

// A row has `lanes` lanes of one warp, a power of two.
__global__ void __launch_bounds__(least_threads) short_rows(Problem p, unsigned lanes) {
    prefetch(p, least_threads / lanes * p.columns / 4);
    Part part(p, gpulab::global_thread() >> (__ffs(static_cast<int>(lanes)) - 1),
              threadIdx.x & (lanes - 1), lanes);
    const Summary own = part.load(p.x);
    const Summary row = own.of_warp(static_cast<int>(lanes));
    part.store(p.y, __expf(own.largest - row.largest) / row.total);
}

// A row has a cluster of `blocks` blocks.
__global__ void __launch_bounds__(most_threads) long_rows(Problem p, unsigned blocks) {
    __shared__ Exchange exchange;
    const unsigned thread = blockIdx.x % blocks * blockDim.x + threadIdx.x;
    const unsigned warps = blocks * blockDim.x / warp_lanes;
    if (p.columns % (4 * blocks) == 0) { // or the prefetches would drift away from the rows
        prefetch(p, p.columns / (4 * blocks));
    }
    if (blocks > 1) {
        exchange.prepare(warps);
    }
    Part part(p, blockIdx.x / blocks, thread, blocks * blockDim.x);
    const Summary own = part.load(p.x);
    if (blocks > 1) {
        exchange.send_in_cluster(own.of_warp(), thread / warp_lanes, blocks);
    } else {
        exchange.send_in_block(own.of_warp());
    }
    const Summary row = exchange.collect(warps);
    part.store(p.y, __expf(own.largest - row.largest) / row.total);
}

bool has_clusters() {
    cudaFuncAttributes compiled{};
    gpulab::check(cudaFuncGetAttributes(&compiled, long_rows), "cudaFuncGetAttributes");
    return compiled.ptxVersion >= 90;
}

} // namespace

void solve(const Problem& p) {
    const unsigned needed = std::max(gpulab::blocks_for(p.columns / 4, vectors), 4U);
    if (needed <= warp_lanes) {
        const unsigned lanes = std::bit_ceil(needed);
        gpulab::launch(short_rows,
                       {gpulab::blocks_for(p.rows, least_threads / lanes), least_threads}, p,
                       lanes);
        return;
    }
    const unsigned blocks = std::min(std::bit_ceil(gpulab::blocks_for(needed, usual_threads)),
                                     gpulab::once_per_case(has_clusters) ? most_blocks : 1);
    const unsigned threads =
        gpulab::blocks_for(needed, std::uint64_t{blocks} * warp_lanes) * warp_lanes;
    if (threads <= most_threads) {
        gpulab::launch_clusters(long_rows, {p.rows * blocks, threads}, blocks, p, blocks);
    } else {
        gpulab::launch(online_softmax<most_threads>, {p.rows, most_threads}, p);
    }
}
