// A warp's products of bf16 on the tensor cores, from compute capability 8.0. All 32 lanes must
// make each call.
//
// Matrices are held in squares of 8 x 8. Lane l has the items [l / 4][l % 4 * 2] and the one to its
// right: as two floats, or as two bf16 in one `unsigned`. A 16 x 16 matrix is four squares, in the
// order top left, bottom left, top right, bottom right.
#pragma once

#include <gpulab/shared_address.h>

#include <cuda_bf16.h>

namespace gpulab {

__device__ inline unsigned pack_bf16(float left, float right) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(left, right);
    return reinterpret_cast<const unsigned&>(pair);
}

// Loads four squares from shared memory. Lanes 0 to 7 point to the rows of the first, and so on.
__device__ inline void load_squares(unsigned* squares, const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])
                 : "r"(shared_address(row))
                 : "memory");
}

__device__ inline void load_transposed_squares(unsigned* squares, const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])
                 : "r"(shared_address(row))
                 : "memory");
}

// sums (16 x 8) += a (16 x 16) b (16 x 8). The two squares of b are transposed.
__device__ inline void add_product(float* sums, const unsigned* a, const unsigned* b) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

} // namespace gpulab
