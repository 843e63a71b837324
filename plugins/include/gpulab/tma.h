// Copies of bf16 matrices by the tensor memory accelerator (TMA), from compute capability 9.0. One
// thread starts a copy, and the hardware works out its addresses and minds the matrix's edges.
#pragma once

#include <gpulab/cluster.h>

#include <cuda.h>
#include <cuda_bf16.h>

namespace gpulab {

inline constexpr unsigned panel_columns = 64;

// What one copy moves. It is swizzled: the 16-byte pieces of each row change places, so that a
// column of pieces has no bank conflict.
template <unsigned Rows>
struct alignas(1024) Panel {
    uint4 pieces[Rows][8];

    __device__ uint4* piece(unsigned row, unsigned column) {
        return &pieces[row][column ^ row % 8];
    }
};

// `count` matrices, one after another. `pitch` is the distance between rows, a multiple of 8 items.
struct Matrices {
    const __nv_bfloat16* items;
    std::uint64_t rows;
    std::uint64_t columns;
    std::uint64_t pitch;
    std::uint64_t count = 1;
};

// The first item of a panel.
struct Corner {
    unsigned row;
    unsigned column;
    unsigned matrix = 0;
};

// Describes the matrices to the TMA. A kernel takes the result as `const __grid_constant__`.
inline CUtensorMap map_panels(const Matrices& matrices, unsigned panel_rows) {
    // Asking the runtime for this function spares a link to the driver's library.
    static const auto encode = [] {
        void* function = nullptr;
#if CUDART_VERSION >= 12050
        check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                               cudaEnableDefault),
              "cudaGetDriverEntryPointByVersion");
#else
        check(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault),
              "cudaGetDriverEntryPoint");
#endif
        return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
    }();
    const cuuint64_t row_bytes = matrices.pitch * sizeof(__nv_bfloat16);
    const cuuint64_t sizes[] = {matrices.columns, matrices.rows, matrices.count};
    const cuuint64_t strides[] = {row_bytes, row_bytes * matrices.rows};
    const cuuint32_t box[] = {panel_columns, panel_rows, 1};
    const cuuint32_t steps[] = {1, 1, 1};
    CUtensorMap map{};
    if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3,
               const_cast<__nv_bfloat16*>(matrices.items), sizes, strides, box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
               CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
        throw std::runtime_error("cuTensorMapEncodeTiled refused a matrix; each row must start at "
                                 "a multiple of 16 bytes");
    }
    return map;
}

// What lies outside the matrix arrives as zeros. `landed` is told of the bytes.
template <unsigned Rows>
__device__ void start_load(Panel<Rows>& to, const CUtensorMap& map, Corner from, Mbarrier& landed) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(&to)),
                 "l"(&map), "r"(from.column), "r"(from.row), "r"(from.matrix),
                 "r"(shared_address(&landed))
                 : "memory");
}

// The same, into each of the cluster's blocks.
template <unsigned Rows>
__device__ void start_multicast(Panel<Rows>& to, const CUtensorMap& map, Corner from,
                                Mbarrier& landed, unsigned cluster_blocks) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(&to)),
        "l"(&map), "r"(from.column), "r"(from.row), "r"(from.matrix), "r"(shared_address(&landed)),
        "h"(static_cast<std::uint16_t>((1U << cluster_blocks) - 1))
        : "memory");
}

// Waits until all but the last `Pending` of this warp's stores have read their panels.
template <unsigned Pending>
__device__ void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
    __syncwarp();
}

// A warp stores four matrices of 16 x 16 that lie side by side, from 16 squares as in mma.h. They
// pass through `panel`, and what lies outside the matrix is dropped.
__device__ inline void start_store(const CUtensorMap& map, Corner to, const unsigned* squares,
                                   Panel<16>& panel) {
    const unsigned lane = threadIdx.x % 32;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i, squares += 4) {
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                         shared_address(panel.piece(lane % 16, 2 * i + lane / 16))),
                     "r"(squares[0]), "r"(squares[1]), "r"(squares[2]), "r"(squares[3])
                     : "memory");
    }
    // The TMA reads shared memory by a path of its own, which a barrier does not order.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane == 0) {
        asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group "
                     "[%0, {%1, %2, %3}], [%4]; cp.async.bulk.commit_group;" ::"l"(&map),
                     "r"(to.column), "r"(to.row), "r"(to.matrix), "r"(shared_address(&panel))
                     : "memory");
    }
}

// The barriers of a ring of buffers, which one thread fills and some warps read. Both sides count
// their steps from 0, and step s uses buffer s % Stages.
template <unsigned Stages>
class Ring {
public:
    __device__ void initialise(unsigned readers) {
        for (unsigned stage = 0; stage < Stages; ++stage) {
            full_[stage].initialise(1);
            empty_[stage].initialise(readers);
        }
    }

    __device__ void wait_until_empty(unsigned step) { empty(step).wait(step / Stages + 1); }
    __device__ void wait_until_full(unsigned step) { full(step).wait(step / Stages); }
    __device__ Mbarrier& full(unsigned step) { return full_[step % Stages]; }
    __device__ Mbarrier& empty(unsigned step) { return empty_[step % Stages]; }

private:
    Mbarrier full_[Stages];
    Mbarrier empty_[Stages];
};

} // namespace gpulab
