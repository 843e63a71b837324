#include "support/solutions.h"

using namespace gpulab::test;

TEST_CASE("histogram demands few global atomics") {
    const Solutions solutions("histogram", {}, {"global_atomics", "privatized"},
                              "for (unsigned b = 0; b < bins; ++b) p.counts[b] = 0;"
                              "for (size_t i = 0; i < p.n; ++i) ++p.counts[p.x[i]];");
    solutions.check_exercise("privatized", "global_atomics", "Count in shared memory");
}

TEST_CASE("a third of a skewed input is one value, and a uniform one has no such value") {
    const Run run =
        run_session("runs: [{lab: histogram, variants: [privatized], params: {n: 30000, "
                    "input: [skewed, uniform]}}]");
    const auto largest = [&](const std::string& input) {
        return run["histogram/privatized[input=" + input + ",n=30000]"].at("values").at("largest");
    };
    CHECK(largest("skewed") > 10000);
    CHECK(largest("skewed") < 11000);
    CHECK(largest("uniform") < 200);
}
