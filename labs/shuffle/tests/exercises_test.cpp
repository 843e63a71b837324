#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one thread does not pass shuffle, however often it shuffles") {
    const std::string source = R"(#include "problem.h"
        __global__ void exchange(Problem p) {
            for (size_t i = 0; i < p.n * p.group; ++i) {
                const size_t from = i / p.group / p.group * p.group + i % p.group;
                p.rows[i] = __shfl_sync(1, from < p.n ? p.numbers[from] : -1, 0);
            }
        }
        void solve(const Problem& p) { exchange<<<1, 1>>>(p); })";
    for (const char* exercise : {"shuffle/intrinsics", "shuffle/cooperative_groups"}) {
        check_breaks_limit(exercise, source, {"n=1001", "group=8", "input=random"});
    }
}
