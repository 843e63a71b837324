#include "support/gpulab.h"

using namespace gpulab::test;

namespace {

// One element, partial warps, the first size that overflows int32, more than the resident threads.
constexpr std::string_view edge_sizes = R"(
runs:
  - lab: pipeline
    params: {n: [1, 2, 31, 33, 1025, 46342, 1100003], block: [48, 256], input: [index, random]}
)";

} // namespace

TEST_CASE("the variants pass at edge sizes") {
    check_passed(run_session(edge_sizes), 112);
}

TEST_CASE("the values are those of the closed form") {
    // C[t] = t*t + t - n + 5, whose sum is (n - 1) n (n + 1) / 3 - n (n - 5).
    check_passed(run_session(R"(
runs:
  - lab: pipeline
    cases:
      - {params: {n: 1}, expect: {first: 4, last: 4, sum: 4}}
      - {params: {n: 10}, expect: {first: -5, last: 85, sum: 280}}
      - {params: {n: 50000}, expect: {first: -49995, last: 2499900005, sum: 41664166900000}}
)"),
                 12);
}

TEST_CASE("a random input depends on the seed and on nothing else") {
    const auto sums = [](const std::string& seed) {
        const Run run = run_session("runs: [{lab: pipeline, params: {n: 100, input: random}}]",
                                    "emulator", {"--seed", seed});
        return std::pair(run["pipeline/three_kernels[input=random,n=100]"].at("values"),
                         run["pipeline/fused[input=random,n=100]"].at("values"));
    };
    const auto first = sums("5");
    CHECK(first.first == first.second);
    CHECK(sums("5").first == first.first);
    CHECK(sums("6").first != first.first);
}

GPU_TEST_CASE("all variants pass at edge sizes on the GPU") {
    SKIP_WITHOUT_GPU();
    check_passed(run_session(edge_sizes, "cuda"), 112);
}
