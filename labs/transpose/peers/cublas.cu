// cuBLAS's geam computes 1 * transpose(A) + 0 * B, which is NVIDIA's documented way to transpose.
#include "problem.h"

#include <gpulab/cublas.h>

void solve(const Problem& problem) {
    const auto rows = static_cast<std::int64_t>(problem.rows);
    const auto columns = static_cast<std::int64_t>(problem.columns);
    const float one = 1;
    const float zero = 0;
    // cuBLAS reads by columns, so to it the output has `rows` rows. With a factor of 0, B is not
    // read.
    gpulab::check(cublasSgeam_64(gpulab::cublas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns,
                                 &one, problem.in, columns, &zero, problem.out, rows, problem.out,
                                 rows),
                  "cublasSgeam");
}
