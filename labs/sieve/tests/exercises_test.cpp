#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one thread for each block does not pass sieve") {
    check_edit_breaks_limit("sieve/shared_block", "<<<1, problem.block", "<<<1, 1", {"hi=12000"});
    check_edit_breaks_limit("sieve/segmented", "<<<blocks, problem.block", "<<<blocks, 1",
                            {"hi=1018081", "block=256"});
}
