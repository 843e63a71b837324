#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one busy thread in a whole grid does not pass outlinks") {
    check_breaks_limit("outlinks/row_per_thread",
                       in_turn("outlinks/row_per_thread", "count_mutual_outlinks(Problem p) {",
                               "(size_t)blockIdx.x * blockDim.x + threadIdx.x", "p.n"),
                       {"n=96", "block=48"});
}
