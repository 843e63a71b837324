// cuBLAS's product of floats. In its default math mode it computes in FP32, and not in TF32.
#include "problem.h"

#include <gpulab/cublas.h>

void solve(const Problem& problem) {
    const auto m = static_cast<std::int64_t>(problem.m);
    const auto n = static_cast<std::int64_t>(problem.n);
    const auto k = static_cast<std::int64_t>(problem.k);
    const float one = 1;
    const float zero = 0;
    // cuBLAS reads by columns, and so sees each matrix transposed. The transpose of C is that of B
    // times that of A.
    gpulab::check(cublasSgemm_64(gpulab::cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one,
                                 problem.b, n, problem.a, k, &zero, problem.c, n),
                  "cublasSgemm");
}
