#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("vector_add demands many threads, and then a bounded number") {
    const Solutions solutions(
        "vector_add", {}, {"thread_per_element", "grid_stride"},
        // Each thread takes a run of consecutive elements.
        R"(const size_t run = (p.n - 1) / gpulab::grid_threads() + 1, first = gpulab::global_thread() * run;
           for (size_t i = first; i < first + run && i < p.n; ++i) p.c[i] = p.a[i] + p.b[i];)",
        R"(if (chosen == "one_block") kernel<<<1, 1024>>>(p);
           if (chosen == "lone_threads") kernel<<<p.n, 1>>>(p);
           if (chosen == "runs") kernel<<<32, 256>>>(p);)");
    solutions.check_own_variant_passes("thread_per_element");
    solutions.check_refused("thread_per_element", "one_thread", "One thread does much of the work");
    solutions.check_refused("thread_per_element", "one_block", "Launch more blocks");
    solutions.check_refused("thread_per_element", "lone_threads", "blocks of many threads",
                            {"--set", "n=1025"});
    solutions.check_refused("thread_per_element", "runs", "The accesses are not coalesced");
    // A vector of one element is no sum, and must not get the advice for one.
    solutions.check_refused("thread_per_element", "no_launch",
                            "Check that a kernel stores the results", {"--set", "n=1"});
    solutions.check_exercise("grid_stride", "thread_per_element", "The grid must not grow with n");
}
