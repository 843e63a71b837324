#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("scan demands that the steps stay out of global memory") {
    const Solutions solutions(
        "scan", {}, {"doubling", "tree", "three_phase"},
        "unsigned s = 0; for (size_t i = 0; i < p.n; ++i) p.y[i] = s += p.x[i];");
    solutions.check_exercise("three_phase", "tree", "go through global memory");
    solutions.check_refused("three_phase", "doubling", "go through global memory",
                            {"--set", "n=5000"});
}
