#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one thread does not pass grid_sync") {
    check_edit_breaks_limit("grid_sync/cooperative", "dim3(blocks), dim3(p.block)", "1, 1",
                            {"n=1000", "rounds=7"});
}
