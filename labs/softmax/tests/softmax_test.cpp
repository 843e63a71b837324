#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("softmax demands a block for each row, then two passes, and refuses the usual mistakes") {
    // The height of the grid chooses a mistake.
    const Solutions solutions(
        "softmax", {"online.cuh"}, {"thread_per_row", "block_per_row", "online"}, R"(
        enum { none = 1, zeros, dropped_tile, no_rescale, no_maximum, infinite_start };
        const unsigned mistake = gridDim.y, first = mistake == dropped_tile && p.columns > 4096 ? 32 : 0;
        for (size_t row = 0; row < p.rows && blockIdx.y == 0; ++row) {
            const float* x = p.x + row * p.columns;
            float largest = mistake == infinite_start ? -INFINITY : -1e30f, total = 0;
            for (unsigned c = first; c < p.columns; ++c) {
                const float larger = mistake == no_maximum ? 0 : fmaxf(largest, x[c]);
                total *= mistake == no_rescale ? 1 : expf(largest - larger);
                total += expf(x[c] - larger);
                largest = larger;
            }
            for (unsigned c = 0; c < p.columns; ++c)
                p.y[row * p.columns + c] = mistake == zeros ? 0 : expf(x[c] - largest) / total;
        })",
        R"(if (isdigit(chosen[0])) kernel<<<dim3(1, stoi(chosen)), 1>>>(p);)");
    solutions.check_exercise("block_per_row", "thread_per_row", "not coalesced");
    solutions.check_exercise("online", "block_per_row", "in one pass");
    for (const char* mistake : {"2", "3", "4", "5", "6"}) {
        solutions.check_refused("online", mistake, "y[");
    }
}

TEST_CASE("each way of holding a row is right, and clean under the emulator's checks") {
    constexpr std::string_view session = R"(
runs:
  - {lab: softmax, params: {rows: 5, columns: [1, 1031]}}
  - lab: softmax
    variants: [resident]
    cases:
      - params: {rows: 67, columns: 6}
      - params: {rows: 7, columns: 1027}
      - params: {rows: 4, columns: 8197}
      - params: {rows: 3, columns: 65_543}
      - params: {rows: 3, columns: 262_149}
)";
    check_passed(run_session(session, "emulator", {"--sanitize", "racecheck"}), 13);
}

TEST_CASE("the estimates know that a second reading of many long rows misses the L2 cache") {
    const Run run =
        run_cases({"--lab", "softmax", "--variant", "online", "--variant", "resident", "--set",
                   "rows=512", "--set", "columns=2^15", "--device", "emulator"});
    const auto bytes = [&](const std::string& variant) {
        return run["softmax/" + variant + "[columns=32768,rows=512]"]
            .at("estimate")
            .at("dram_bytes")
            .get<double>();
    };
    CHECK(bytes("online") - bytes("resident") == doctest::Approx(512 * 32768 * 4).epsilon(0.1));
}
