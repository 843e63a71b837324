#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one busy thread in a whole grid does not pass bisection") {
    check_breaks_limit("bisection/classic",
                       in_turn("bisection/classic", "bisect(Problem problem, Arrays<Real> t) {",
                               "std::uint64_t(blockIdx.x) * blockDim.x + threadIdx.x", "problem.n"),
                       {"n=101", "max_small_matrix=100", "max_threads_block=32"});
}
