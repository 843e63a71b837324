#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("sort demands merging, then counting, and the very keys that it gave") {
    // A Shell sort. In a grid of two blocks it loses the first key, but its output is in order.
    const Solutions solutions("sort", {"digits.cuh"}, {"bitonic", "merge", "radix"}, R"(
        if (blockIdx.x > 0) return;
        for (size_t i = 0; i < p.n; ++i) p.sorted[i] = p.keys[i == 0 && gridDim.x == 2 ? 1 : i];
        const size_t gaps[] = {701, 132, 23, 4, 1};
        for (size_t gap : gaps)
            for (size_t i = gap, j; i < p.n; ++i) {
                const unsigned key = p.sorted[i];
                for (j = i; j >= gap && p.sorted[j - gap] > key; j -= gap)
                    p.sorted[j] = p.sorted[j - gap];
                p.sorted[j] = key;
            })",
                              R"(if (chosen == "lost_key") kernel<<<2, 1>>>(p);)");
    solutions.check_exercise("merge", "bitonic", "stored too often");
    solutions.check_exercise("radix", "merge", "count the digits");
    solutions.check_refused("merge", "lost_key", "sorted[", {"--set", "n=33"});
}

TEST_CASE("one_sweep repairs a tile when atomics take the lanes in another order") {
    const auto variants = tree_root() / "libexec/gpulab/tests/variants/sort";
    const std::string atomic = "places[i] = atomicAdd(";
    const std::string backwards = "for (unsigned lane = 32; lane-- > 0; __syncwarp()) "
                                  "if (threadIdx.x % 32 == lane) ";
    const Workspace workspace;
    workspace.write("digits.cuh", read_file(variants / "digits.cuh"));
    workspace.write("mine.cu",
                    edited(read_file(variants / "one_sweep.cu"), atomic, backwards + atomic));
    // Only a whole tile takes its places by atomics.
    const Outcome outcome =
        workspace.check({"sort/radix", "mine.cu", "--set", "n=16385", "--timeout", "10m"});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 0);
}

TEST_CASE("the sorts are right at ragged sizes, and clean under the emulator's checks") {
    constexpr std::string_view session = R"(
runs:
  - {lab: sort, params: {n: [1, 1031], input: few_values}}
  - {lab: sort, variants: [one_sweep], params: {n: 32_771, input: [uniform, sorted, few_values]}}
)";
    check_passed(run_session(session, "emulator", {"--sanitize", "racecheck"}), 13);
}
