// Hopper's way, after FlashAttention-3 by Shah and others. One thread has the TMA fill rings of K
// and V, and two warpgroups of 64 queries each multiply with wgmma.
//
// The softmax takes over half as long as the products, and must not stop them. A warpgroup starts
// the product with V and the next scores together, which keeps the tensor cores busy while the
// other makes its weights. A block stays for many tasks, and keeps that rhythm from each into the
// next.
#include "problem.h"
#include "running_softmax.cuh"

#include <gpulab/wgmma.h>

namespace {

using gpulab::Panel;
using gpulab::panel_columns;
using gpulab::warpgroup_threads;

constexpr unsigned consumers = 2; // warpgroups that multiply
constexpr unsigned threads = (1 + consumers) * warpgroup_threads;
constexpr unsigned tile_queries = 64 * consumers;
constexpr unsigned tile_keys = 128;
constexpr unsigned stages = 2;

// A block's piece of work. It has no steps if nothing is left.
struct Task {
    unsigned head;
    unsigned first_query;
    unsigned steps; // tiles of keys
};

template <unsigned Dimension>
struct Shared {
    static constexpr unsigned panels = Dimension / panel_columns;

    Panel<tile_queries> q[panels];
    Panel<tile_keys> k[stages][panels];
    Panel<tile_keys> v[stages][panels];
    Panel<16> leaving[4 * consumers][panels]; // for each warp
    Task task;                                // comes with q
    gpulab::Ring<1> q_ring;
    gpulab::Ring<stages> k_ring;
    gpulab::Ring<stages> v_ring;
};

struct Work {
    CUtensorMap q;
    CUtensorMap k;
    CUtensorMap v;
    CUtensorMap o;
    unsigned heads;
    unsigned length;
    bool causal;
    unsigned query_tiles;
    unsigned group_heads; // as many as have their K and V in the L2 cache together
};

// Tasks differ in length, so a block takes each but its first from this counter. The last atomicInc
// wraps it round to 0 for the next launch, so two launches must not overlap.
[[maybe_unused]] __device__ unsigned tasks_taken = 0;

#if GPULAB_HAS_WGMMA

// Within a group of heads, the longest tasks come first.
__device__ Task task_of(const Work& work, unsigned number) {
    const unsigned first_head = number / (work.group_heads * work.query_tiles) * work.group_heads;
    const unsigned in_group = number - first_head * work.query_tiles;
    const unsigned heads = min(work.group_heads, work.heads - first_head);
    const unsigned first_query = (work.query_tiles - 1 - in_group / heads) * tile_queries;
    const unsigned keys = work.causal ? min(first_query + tile_queries, work.length) : work.length;
    return {first_head + in_group % heads, first_query, (keys + tile_keys - 1) / tile_keys};
}

template <unsigned Rows, unsigned Panels>
__device__ void start_loads(Panel<Rows> (&to)[Panels], const CUtensorMap& map, unsigned head,
                            unsigned row, gpulab::Mbarrier& landed) {
    landed.arrive_and_expect(sizeof to);
#pragma unroll
    for (unsigned i = 0; i < Panels; ++i) {
        start_load(to[i], map, {row, i * panel_columns, head}, landed);
    }
}

// The keys come from last to first, so a task meets its masked ones at once.
template <unsigned Dimension>
__device__ void produce(const Work& work, Shared<Dimension>& shared) {
    const unsigned tasks = work.heads * work.query_tiles;
    unsigned round = 0;
    unsigned step = 0;
    for (unsigned number = blockIdx.x; number < tasks; ++round) {
        const Task task = task_of(work, number);
        shared.q_ring.wait_until_empty(round);
        shared.task = task;
        start_loads(shared.q, work.q, task.head, task.first_query, shared.q_ring.full(round));
        for (unsigned tile = task.steps; tile-- > 0; ++step) {
            shared.k_ring.wait_until_empty(step);
            start_loads(shared.k[step % stages], work.k, task.head, tile * tile_keys,
                        shared.k_ring.full(step));
            shared.v_ring.wait_until_empty(step);
            start_loads(shared.v[step % stages], work.v, task.head, tile * tile_keys,
                        shared.v_ring.full(step));
        }
        number = gridDim.x + atomicInc(&tasks_taken, tasks - 1);
    }
    shared.q_ring.wait_until_empty(round);
    shared.task = {};
    shared.q_ring.full(round).arrive();
}

template <unsigned Dimension>
class Consumer {
public:
    __device__ Consumer(const Work& work, Shared<Dimension>& shared, unsigned warp)
        : work_(work), shared_(shared), warp_(warp) {}

    __device__ void run() {
        Task task = next_task();
        shared_.k_ring.wait_until_full(0);
        start_scores(0);
        shared_.v_ring.wait_until_full(0);
        gpulab::wait_for_products<0>(scores_);
        for (;;) {
            RunningSoftmax<Dimension> softmax;
            bool is_first = true;
#pragma unroll 1
            for (unsigned tile = task.steps - 1;; --tile, is_first = false) {
                // At the end of the loop, its branch would make the compiler expect divergence.
                release(shared_.k_ring.empty(step_));
                softmax.mask(scores_, work_.length, work_.causal, task.first_query + 16 * warp_,
                             tile * tile_keys);
                softmax.weigh(scores_, weights_, sums_, is_first);
                if (tile == 0) {
                    break;
                }
                end_step<true>(is_first);
                gpulab::wait_for_products<0>(scores_);
            }
            const Task next = next_task();
            if (next.steps == 0) {
                end_step<false>(is_first);
                store(task, softmax);
                break;
            }
            end_step<true>(is_first);
            store(task, softmax);
            gpulab::wait_for_products<0>(scores_);
            task = next;
        }
        gpulab::wait_for_stores<0>();
    }

private:
    // Adds this step's values to the sums, and starts the next step's scores if there is one.
    template <bool GoesOn>
    __device__ void end_step(bool is_first) {
        if constexpr (GoesOn) {
            shared_.k_ring.wait_until_full(step_ + 1);
        }
        start_values(step_, !is_first);
        if constexpr (GoesOn) {
            start_scores(step_ + 1);
        }
        gpulab::wait_for_products<(GoesOn ? 1 : 0)>(sums_);
        release(shared_.v_ring.empty(step_++));
        if constexpr (GoesOn) {
            shared_.v_ring.wait_until_full(step_); // while there is nothing else to do
        }
    }

    __device__ Task next_task() {
        shared_.q_ring.wait_until_full(round_);
        const Task task = shared_.task;
        if (task.steps > 0) {
            load_queries();
        }
        shared_.q_ring.empty(round_++).arrive(); // each thread, since each has read
        return task;
    }

    __device__ void store(const Task& task, const RunningSoftmax<Dimension>& softmax) {
        unsigned squares[Dimension / 4];
        softmax.finish(sums_, squares);
        gpulab::wait_for_stores<0>();
#pragma unroll
        for (unsigned d = 0; d < Dimension; d += panel_columns) {
            start_store(work_.o, {task.first_query + 16 * warp_, d, task.head}, &squares[d / 4],
                        shared_.leaving[warp_][d / panel_columns]);
        }
    }

    __device__ void load_queries() {
        const unsigned lane = threadIdx.x % 32;
#pragma unroll
        for (unsigned d = 0; d < Dimension; d += 16) {
            gpulab::load_squares(&queries_[d / 4],
                                 shared_.q[d / panel_columns].piece(
                                     16 * warp_ + lane % 16, d % panel_columns / 8 + lane / 16));
        }
    }

    __device__ void start_scores(unsigned step) {
        gpulab::begin_products();
#pragma unroll
        for (unsigned d = 0; d < Dimension; d += 16) {
            start_product(scores_, &queries_[d / 4],
                          gpulab::AlongRows(shared_.k[step % stages], 0, d), d > 0);
        }
        gpulab::commit_products();
    }

    __device__ void start_values(unsigned step, bool adds) {
        gpulab::begin_products();
#pragma unroll
        for (unsigned j = 0; j < tile_keys; j += 16) {
            start_product(sums_, &weights_[j / 4],
                          gpulab::DownColumns(shared_.v[step % stages], j, 0), adds || j > 0);
        }
        gpulab::commit_products();
    }

    __device__ static void release(gpulab::Mbarrier& empty) {
        if (threadIdx.x % 32 == 0) {
            empty.arrive();
        }
    }

    const Work& work_;
    Shared<Dimension>& shared_;
    const unsigned warp_;
    unsigned round_ = 0;
    unsigned step_ = 0;
    unsigned queries_[Dimension / 4] = {};
    float scores_[tile_keys / 2] = {};
    unsigned weights_[tile_keys / 4] = {};
    float sums_[Dimension / 2] = {};
};

#endif

template <unsigned Dimension>
__global__ void __launch_bounds__(threads, 1)
    attend([[maybe_unused]] const __grid_constant__ Work work) {
#if GPULAB_HAS_WGMMA
    auto& shared = gpulab::shared_panels<Shared<Dimension>>();
    const unsigned warp = gpulab::uniform(threadIdx.x / 32);
    if (threadIdx.x == 0) {
        shared.q_ring.initialise(consumers * warpgroup_threads);
        shared.k_ring.initialise(4 * consumers);
        shared.v_ring.initialise(4 * consumers);
    }
    __syncthreads();
    if (warp < 4) {
        gpulab::lower_registers_to<24>();
        if (threadIdx.x == 0) {
            produce(work, shared);
        }
    } else {
        gpulab::raise_registers_to<240>();
        Consumer(work, shared, warp - 4).run();
    }
#endif
}

} // namespace

void solve(const Problem& p) {
    gpulab::require_wgmma();
    const auto map = [&](const bf16* items, unsigned panel_rows) {
        return gpulab::map_panels({items, p.length, p.dimension, p.dimension, p.heads}, panel_rows);
    };
    constexpr unsigned cached_items = 4 << 20; // of K, and as many of V
    const Work work{map(p.q, tile_queries),
                    map(p.k, tile_keys),
                    map(p.v, tile_keys),
                    map(p.o, 16),
                    p.heads,
                    p.length,
                    p.causal,
                    gpulab::blocks_for(p.length, tile_queries),
                    gpulab::blocks_for(cached_items, std::uint64_t{p.length} * p.dimension)};
    const unsigned blocks = std::min(p.heads * work.query_tiles, gpulab::multiprocessors());
    if (p.dimension == 64) {
        gpulab::launch(attend<64>, {blocks, threads, sizeof(Shared<64>)}, work);
    } else {
        gpulab::launch(attend<128>, {blocks, threads, sizeof(Shared<128>)}, work);
    }
}
