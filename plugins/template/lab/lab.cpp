#include "problem.h"

#include <gpulab/lab.h>

struct Params {
    std::uint64_t n;
};

static void run(const Params& p, gpulab::Case& test) {
    const float a = 2.5F;
    const auto x = test.input<float>("x", p.n, test.uniform(-1, 1));
    const auto y = test.input<float>("y", p.n, test.uniform(-1, 1));
    const auto z = test.output<float>("z", {p.n});
    const auto reference = [&](std::uint64_t i) { return double{a} * x[i] + y[i]; };
    test.run_and_time({p.n, a, x, y, z}, [&](auto& checks) { checks.near(z, reference, 1e-6); });
    test.traffic();
}

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Scales one vector and adds another", run);
    lab.param("n", &Params::n, "floats in each vector").fallback(100'000).range(1, 1LL << 38);
    lab.needs(Capability::memory, [](const Params& p) { return 3 * p.n * sizeof(float); });
    lab.variant("basic", "a thread for each element");
    // With limits that refuse one thread, one block, idle warps and uncoalesced accesses.
    elementwise(lab.exercise("basic"), &Params::n).edge_cases("n", {1, 257, 1025, 100'003});
    return lab.finish();
}
