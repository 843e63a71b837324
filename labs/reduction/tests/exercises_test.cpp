#include "support/solutions.h"

using namespace gpulab::test;

namespace {

Json tuned_sum(const std::string& device) {
    const Run run = run_session(
        "runs: [{lab: reduction, variants: [single_pass], params: {n: 300001}}]", device);
    check_passed(run, 1);
    return run.cases.at(0).at("values").at("sum");
}

} // namespace

TEST_CASE("reduction demands a tree without bank conflicts, and then shuffles") {
    const Solutions solutions(
        "reduction", {"passes.cuh"}, {"atomic", "interleaved", "sequential", "shuffle"},
        "float s = 0; for (size_t i = 0; i < p.n; ++i) s += p.x[i]; *p.sum = s;");
    solutions.check_exercise("sequential", "interleaved", "different words of the same bank");
    solutions.check_exercise("shuffle", "sequential", "with __shfl_down_sync");
    solutions.check_refused("sequential", "atomic", "Atomic additions to one sum take turns");
    // The error of a running sum grows faster than the bound does.
    solutions.check_refused("sequential", "one_thread", " within ",
                            {"--set", "n=1e6", "--set", "input=positive"});
}

TEST_CASE("the tuned sum repeats bit for bit") {
    CHECK(tuned_sum("emulator") == tuned_sum("emulator"));
}

GPU_TEST_CASE("the tuned sum has the same bits on a GPU as on the emulator") {
    SKIP_WITHOUT_GPU();
    CHECK(tuned_sum("cuda") == tuned_sum("emulator"));
}
