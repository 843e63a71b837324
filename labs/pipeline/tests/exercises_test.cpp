#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("one thread does not pass pipeline") {
    check_edit_breaks_limit("pipeline/cooperative", "multiprocessors * blocks_each, p.block",
                            "1, 1", {"n=257"});
    check_breaks_limit("pipeline/three_kernels", R"(#include "problem.h"
        __global__ void task(Problem p, int which) {
            for (long n = p.n, t = 0; t < n; ++t) {
                if (which == 0) p.a[t] = t * t;
                if (which == 1) p.b[t] = p.a[n - t - 1] - t;
                if (which == 2) p.c[t] = p.b[n - t - 1] + 4;
            }
        }
        void solve(const Problem& p) { for (int which : {0, 1, 2}) task<<<1, 1>>>(p, which); })",
                       {"n=257"});
}
