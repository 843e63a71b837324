#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::random_float;

struct Params {
    std::uint64_t n;
};

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    const std::uint64_t seed = test.seed();
    const auto a = test.input<float>("a", n, [=](auto i) { return random_float(seed, 2 * i); });
    const auto b = test.input<float>("b", n, [=](auto i) { return random_float(seed, 2 * i + 1); });
    const auto c = test.output<float>("c", {n});
    // Every device rounds one addition in the same way, so the comparison is exact.
    test.run_and_time({n, a, b, c}, [&](gpulab::Checks& checks) {
        checks.equal(c, [&](std::uint64_t i) { return a[i] + b[i]; });
    });

    test.value("last", c.at(n - 1), 0);
    test.traffic();
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return elementwise(lab.exercise(name), &Params::n).edge_cases("n", {1, 33, 256, 1025, 100'003});
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Adds two vectors: a first kernel, its grid, and coalescing", run);
    lab.param("n", &Params::n, "floats in each vector").fallback(100'000).range(1, 1LL << 38);
    lab.needs(Capability::memory, [](const Params& p) { return 3 * p.n * sizeof(float); });

    lab.variant("thread_per_element", "a thread for each element");
    lab.variant("grid_stride", "a grid of fixed size, whose threads loop");
    lab.variant("vectorized", "four floats in each load and store");

    lab.value("last", "c[n - 1]");

    add_exercise(lab, "thread_per_element");
    add_exercise(lab, "grid_stride")
        .at_most(Count::threads, 65'536,
                 "The grid must not grow with n. Launch a fixed number of threads, and let each "
                 "loop over the vectors in steps of gridDim.x * blockDim.x.");
    return lab.finish();
}
