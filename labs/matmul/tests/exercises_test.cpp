#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE(
    "matmul demands coalescing, then tiles, then registers, and always the precision of floats") {
    // With 2 rows of threads the kernel rounds its inputs to TF32, and with 3 to halves.
    const Solutions solutions("matmul", {"mma.h"},
                              {"naive", "coalesced", "tiled", "register_tiled"}, R"(
        const auto in = [](float x) {
            return blockDim.y == 2 ? nvcuda::wmma::__float_to_tf32(x)
                 : blockDim.y == 3 ? __half2float(__float2half(x)) : x;
        };
        for (size_t i = threadIdx.y; i < p.m; i += blockDim.y)
            for (size_t j = threadIdx.x; j < p.n; j += blockDim.x) {
                float sum = 0;
                for (size_t d = 0; d < p.k; ++d) sum += in(p.a[i * p.k + d]) * in(p.b[d * p.n + j]);
                p.c[i * p.n + j] = sum;
            })",
                              R"(if (chosen == "tf32") kernel<<<1, dim3(32, 2)>>>(p);
           if (chosen == "half") kernel<<<1, dim3(32, 3)>>>(p);
           if (chosen == "float") kernel<<<1, dim3(32, 4)>>>(p);)");
    solutions.check_exercise("coalesced", "naive", "Let threadIdx.x choose the column");
    solutions.check_exercise("tiled", "coalesced", "a tile of B into shared memory");
    solutions.check_exercise("register_tiled", "tiled", "4 x 4 items of C or more");
    // The tolerance grows with k, so a long sum is the hardest to refuse.
    const Arguments long_sum{"--set", "m=4", "--set", "n=4", "--set", "k=4096"};
    solutions.check_passes("coalesced", "float", long_sum);
    for (const char* precision : {"tf32", "half"}) {
        solutions.check_refused("coalesced", precision, " within ", long_sum);
    }
}
