// cuBLAS's product of bf16, with sums in float.
#include "problem.h"

#include <gpulab/cublas.h>

void solve(const Problem& problem) {
    const auto m = static_cast<int>(problem.m);
    const auto n = static_cast<int>(problem.n);
    const auto k = static_cast<int>(problem.k);
    const float one = 1;
    const float zero = 0;
    cublasHandle_t handle = gpulab::cublas_handle();
    // By default it may cut k into slices, and round the sum of each to bf16.
    gpulab::check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                  "cublasSetMathMode");
    // cuBLAS reads by columns, and so sees each matrix transposed. The transpose of C is that of B
    // times that of A.
    gpulab::check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, problem.b,
                               CUDA_R_16BF, n, problem.a, CUDA_R_16BF, k, &zero, problem.c,
                               CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                  "cublasGemmEx");
}
