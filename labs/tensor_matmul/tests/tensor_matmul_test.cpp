#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("tensor_matmul demands tensor cores, then asynchronous copies, and sums in float") {
    // The height of the grid chooses a mistake.
    const Solutions solutions(
        "tensor_matmul", {"mma.h", "cuda_pipeline.h", "warp_tiles.cuh"},
        {"wmma", "mma", "async_copies"}, R"(
        enum { none = 1, zeros, dropped_tile, narrow_sums };
        for (size_t i = blockIdx.x; i < p.m && blockIdx.y == 0; i += gridDim.x)
            for (size_t j = threadIdx.x; j < p.n; j += blockDim.x) {
                float sum = 0;
                for (size_t d = gridDim.y == dropped_tile ? 16 : 0; d < p.k; ++d) {
                    sum += float(p.a[i * p.k + d]) * float(p.b[d * p.n + j]);
                    if (gridDim.y == narrow_sums && d % 1024 == 0) sum = bf16(sum);
                }
                p.c[i * p.n + j] = gridDim.y == zeros ? 0 : sum;
            })",
        R"(if (isdigit(chosen[0])) kernel<<<dim3(p.m, stoi(chosen)), 128>>>(p);)");
    solutions.check_own_variant_passes("wmma");
    solutions.check_refused("wmma", "1", "not made on the tensor cores");
    solutions.check_exercise("async_copies", "mma", "__pipeline_memcpy_async");
    // The tolerance grows with k, so a long sum is the hardest to refuse.
    const Arguments long_sum{"--set", "m=4", "--set", "n=16", "--set", "k=8192"};
    solutions.check_passes("wmma", "1", long_sum);
    for (const char* mistake : {"2", "3", "4"}) {
        solutions.check_refused("wmma", mistake, "C[", long_sum);
    }
}

TEST_CASE("the products are right at ragged sizes, and clean under the emulator's checks") {
    // The last cases give a cluster several tiles in two bands, 192 and then 256 columns wide.
    constexpr std::string_view session = R"(
runs:
  - lab: tensor_matmul
    cases:
      - params: {m: 1, n: 1, k: 1}
      - params: {m: 129, n: 257, k: 65}
      - params: {m: 131, n: 136, k: 328}
  - {lab: tensor_matmul, variants: [warpgroups], params: {m: 2049, n: [264, 456], k: 72}}
)";
    check_passed(run_session(session, "emulator", {"--sanitize", "racecheck"}), 14);
}

TEST_CASE("each variant counts its multiply-adds on tensor cores, and its asynchronous copies") {
    const Run run = run_session("runs: [{lab: tensor_matmul, params: {m: 256, n: 256, k: 64}}]",
                                "emulator", {"--profile"});
    // With tiles of 128 x 128, A and B are each read twice. A cluster reads B only once.
    for (const auto& [variant, reads] :
         {std::pair{"wmma", 0}, {"mma", 0}, {"async_copies", 4}, {"warpgroups", 3}}) {
        const Json& counts =
            run["tensor_matmul/" + std::string(variant) + "[k=64,m=256,n=256]"].at("counts");
        CHECK(counts.at("tensor_multiply_adds") == 256 * 256 * 64);
        CHECK(counts.value("async_copy_bytes", 0) == reads * 256 * 64 * 2);
    }
}

TEST_CASE("an older GPU skips the products that it cannot make") {
    const Run run = run_session("runs: [{lab: tensor_matmul, params: {m: 1, n: 1, k: 1}}]",
                                "emulator", {"--assume", "compute_capability=8.6"});
    check_passed(run, 3);
    CHECK(run["tensor_matmul/warpgroups[k=1,m=1,n=1]"].at("reason").get<std::string>() ==
          has("wgmma"));
}
