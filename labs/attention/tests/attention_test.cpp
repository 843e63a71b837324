#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("attention demands one kernel that stores no score, and refuses the usual mistakes") {
    // The height of the grid chooses a mistake.
    const Solutions solutions(
        "attention", {"gpulab/warp.h"}, {"three_kernels", "fused"}, R"(
        enum { none = 1, zeros, dropped_tile, no_rescale, no_maximum, no_mask };
        const size_t mistake = gridDim.y, width = p.dimension, rows = p.heads * p.length;
        for (size_t row = threadIdx.x; row < rows && blockIdx.y == 0; row += blockDim.x) {
            const size_t head = row - row % p.length;
            const size_t end = p.causal && mistake != no_mask ? row + 1 : head + p.length;
            float largest = -1e30f, total = 0, sums[128] = {};
            for (size_t j = head + (mistake == dropped_tile ? 16 : 0); j < end; ++j) {
                float score = 0;
                for (size_t d = 0; d < width; ++d)
                    score += float(p.q[row * width + d]) * float(p.k[j * width + d]);
                score /= sqrtf(width);
                const float larger = mistake == no_maximum ? 0 : fmaxf(largest, score);
                const float rescale = expf(largest - larger), weight = expf(score - larger);
                largest = larger;
                total = total * rescale + weight;
                for (size_t d = 0; d < width; ++d) {
                    sums[d] *= mistake == no_rescale ? 1 : rescale;
                    sums[d] += weight * float(p.v[j * width + d]);
                }
            }
            for (size_t d = 0; d < width; ++d)
                p.o[row * width + d] = mistake == zeros ? 0 : sums[d] / total;
        })",
        R"(if (isdigit(chosen[0])) kernel<<<dim3(1, stoi(chosen)), 288>>>(p);)");
    solutions.check_own_variant_passes("fused");
    solutions.check_refused("fused", "three_kernels", "The scores go through global memory");
    solutions.check_refused("fused", "one_thread", "One thread does much of the work",
                            {"--set", "length=33"});
    // Many keys make the items small, and the share of each tile.
    const Arguments many_keys{"--set", "length=257"};
    solutions.check_refused("fused", "1", "Each query loads all of K and V", many_keys);
    for (const char* mistake : {"2", "3", "4"}) {
        solutions.check_refused("fused", mistake, "O[", many_keys);
    }
    for (const char* mistake : {"5", "6"}) {
        solutions.check_refused("fused", mistake, "O[");
    }
}

TEST_CASE("attention is right at ragged sizes, and clean under the emulator's checks") {
    // In the last case a block has several tasks.
    constexpr std::string_view session = R"(
runs:
  - {lab: attention, params: {length: [1, 67], dimension: [64, 128], causal: true}}
  - lab: attention
    variants: [tensor_cores, warpgroups]
    cases:
      - params: {length: 389, dimension: 128, scores: large}
      - params: {heads: 5, length: 257, causal: true, scores: large}
)";
    check_passed(run_session(session, "emulator", {"--sanitize", "racecheck"}), 20);
}
