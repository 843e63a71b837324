// What a practitioner would try first: the matrix times its transpose in cuBLAS, from 8-bit inputs
// to 32-bit counts, and then one pass over the upper triangle of the product.
#include "variants/tally.h"

#include <gpulab/cublas.h>

namespace {

using namespace outlinks;

constexpr unsigned threads = 256;

// A block for each row.
__global__ void tally_rows(Problem problem, const unsigned* product) {
    const std::uint64_t i = blockIdx.x;
    Tally tally;
#pragma unroll 8
    for (std::uint64_t j = i + 1 + threadIdx.x; j < problem.n; j += threads) {
        tally.add(product[i * problem.pitch + j]);
    }
    publish_per_warp(problem, tally);
}

} // namespace

void solve(const Problem& problem) {
    auto* product = gpulab::scratch<unsigned>(problem.pitch * problem.pitch);
    const int size = static_cast<int>(problem.pitch);
    const int one = 1;
    const int zero = 0;
    // cuBLAS reads by columns, so it sees the transpose of `links`.
    gpulab::check(cublasGemmEx(gpulab::cublas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, size, size, size,
                               &one, problem.links, CUDA_R_8I, size, problem.links, CUDA_R_8I, size,
                               &zero, product, CUDA_R_32I, size, CUBLAS_COMPUTE_32I,
                               CUBLAS_GEMM_DEFAULT),
                  "cublasGemmEx");
    clear_answers(problem);
    gpulab::launch(tally_rows, {gpulab::blocks_for(problem.n, 1), threads}, problem, product);
}
