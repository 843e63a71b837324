#include "problem.h"

#include <gpulab/lab.h>

namespace {

struct Params {
    std::uint64_t n;
    unsigned block;
};

// Every z is below 4, so two roundings to float stay well within this.
constexpr double tolerance = 1e-6;

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    test.reserve(3 * n * sizeof(float), 2 * n * sizeof(float));

    const auto seeded = [&](std::uint64_t i) { return gpulab::random_fraction(test.seed(), i); };
    const auto a = static_cast<float>(2 + seeded(2 * n));
    const auto x = gpulab::tabulate<float>(n, seeded);
    const auto y = gpulab::tabulate<float>(n, [&](std::uint64_t i) { return seeded(n + i); });
    const auto z = test.output<float>("z", n);

    const Problem problem{
        n, params.block, a, test.input("x", x).data(), test.input("y", y).data(), z.data()};
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        checks.near(z, [&](std::uint64_t i) { return double{a} * x[i] + y[i]; }, tolerance);
    });

    test.value("last", z.at(n - 1), tolerance);
    test.traffic(2 * n * sizeof(float), n * sizeof(float));
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Scales one vector and adds another", run);
    lab.param("n", &Params::n, "elements in each vector").fallback(100'000).range(1, 1LL << 40);
    lab.param("block", &Params::block, "threads per block").fallback(256).range(1, 1024);
    lab.variant("basic", "a thread for each element");
    lab.value("last", "z[n - 1]");
    lab.exercise("basic")
        .edge_case({{"n", 1}})
        .edge_case({{"n", 257}})
        .edge_case({{"n", 1000}, {"block", 48}})
        .edge_case({{"n", 100'003}});
    return lab.finish();
}
