// Boxes of tensors, with each swizzle and over each edge.
#pragma once

#include "common.h"

#include <cudaTypedefs.h>

namespace bulk_copies {

constexpr int words = 2048;

// It loads a box, shows all of shared memory, and stores the box further along.
__global__ void move_box(const __grid_constant__ CUtensorMap map, int3 corner, unsigned bytes,
                         unsigned* out) {
    __shared__ alignas(1024) unsigned tile[words];
    __shared__ uint64_t full;
    const unsigned start = shared_address(tile + 32);
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x) {
        tile[i] = 0xeeeeeeee;
    }
    if (threadIdx.x == 0) {
        start_barrier(&full, 1);
    }
    fence_proxies();
    __syncthreads();
    if (threadIdx.x == 0) {
        arrive(&full, bytes);
        asm volatile("prefetch.tensormap [%1];"
                     "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::"
                     "bytes [%0], [%1, {%3, %4, %5}], [%2];" ::"r"(start),
                     "l"(&map), "r"(shared_address(&full)), "r"(corner.x), "r"(corner.y),
                     "r"(corner.z)
                     : "memory");
    }
    wait_for_phase(&full, 0);
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x) {
        out[i] = tile[i];
    }
    if (threadIdx.x == 0) {
        asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {64, 15, 1}], "
                     "[%0]; cp.async.bulk.commit_group;" ::"r"(start),
                     "l"(&map)
                     : "memory");
        wait_for_stores();
    }
}

inline void run(const std::string& name, cuuint32_t width, CUtensorMapSwizzle swizzle, int3 corner,
                cuuint32_t step = 1,
                CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) {
    void* encode = nullptr;
    EXPECT_OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                               cudaEnableDefault));
    const Device<unsigned> tensor(random_words(48 * 20 * 3, integers)), out(words);
    const cuuint64_t sizes[] = {75, 20, 3}, strides[] = {192, 192 * 20};
    const cuuint32_t box[] = {width, 10, 2}, steps[] = {1, step, 1};
    CUtensorMap map;
    EXPECT(reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
               &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3, tensor.data(), sizes, strides, box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               fill) == CUDA_SUCCESS);
    move_box<<<1, 64>>>(map, corner, width * 2 * ((10 + step - 1) / step) * 2, out.data());
    print_digest("box " + name, out);
    print_digest("stored box " + name, tensor);
}

EXAMPLE(boxes) {
    run("plain", 24, CU_TENSOR_MAP_SWIZZLE_NONE, {8, 1, 0});
    run("with 32 bytes", 16, CU_TENSOR_MAP_SWIZZLE_32B, {8, 1, 0});
    run("with 64 bytes", 32, CU_TENSOR_MAP_SWIZZLE_64B, {-8, -3, -1});
    run("with 128 bytes", 64, CU_TENSOR_MAP_SWIZZLE_128B, {32, 2, 2});
    run("with NaNs", 24, CU_TENSOR_MAP_SWIZZLE_NONE, {64, -1, 0}, 1,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
}

EXAMPLE(box_of_every_third_row) {
    run("of every third row", 16, CU_TENSOR_MAP_SWIZZLE_NONE, {0, 1, 0}, 3);
}

EXAMPLE(box_narrower_than_its_swizzle) {
    run("narrower than its swizzle", 32, CU_TENSOR_MAP_SWIZZLE_128B, {0, 0, 0});
}

} // namespace bulk_copies
