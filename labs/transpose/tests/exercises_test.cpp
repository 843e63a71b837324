#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("transpose demands coalescing, and then padding") {
    const Solutions solutions("transpose", {"through_shared.cuh"}, {"naive", "tiled", "padded"},
                              "for (size_t i = 0; i < p.rows * p.columns; ++i)"
                              "    p.out[i % p.columns * p.rows + i / p.columns] = p.in[i];");
    solutions.check_exercise("tiled", "naive", "The stores are not coalesced");
    solutions.check_exercise("padded", "tiled", "Make each row of the tile one float longer");
}

TEST_CASE("a matrix whose size would overflow is a mistake in the session") {
    const Run run = run_session("runs: [{lab: transpose, params: {rows: 2^32, columns: 2^32}}]");
    CHECK(run.exit_code == 2);
    CHECK(run.err == has("has more than 2^38 elements"));
}
