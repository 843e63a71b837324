#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

enum class Input { random, ones };

struct Params {
    std::uint64_t n;
    Input input;
};

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    // The answer is chosen first, and the input is its differences, so the check needs no scan.
    const auto right = [seed = test.seed(), input = params.input](std::uint64_t i) {
        return static_cast<unsigned>(input == Input::ones ? i + 1 : gpulab::random_bits(seed, i));
    };
    const auto x = test.input<unsigned>(
        "x", n, [right](std::uint64_t i) { return right(i) - (i > 0 ? right(i - 1) : 0); });
    const auto y = test.output<unsigned>("y", {n});
    test.run_and_time({n, x, y}, [&](gpulab::Checks& checks) { checks.equal(y, right); });

    test.value("last", y.at(n - 1));
    // The least that any scan moves, so that all the variants' GB/s can be compared.
    test.traffic();
}

void add_exercise(gpulab::Exercise& exercise) {
    exercise
        .edge_cases("n", {1, 33, 256, 257, 2049}, {{"input", "ones"}})
        // Above 256 * 256, the totals of tiles of 256 no longer fit one tile.
        .edge_cases("n", {5000, 66'001})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.n / 8, 8192); },
            "One thread does much of the work. Give each block a tile of x, and let all its "
            "threads scan that tile together.")
        // Loads of x, of y and of a tile's offset make 3n. A tree in global memory makes 5n.
        .at_most(
            Count::global_loads,
            [](const Params& p) {
                return p.n >= 5000 ? 4.5 * static_cast<double>(p.n) : gpulab::no_limit;
            },
            "The steps of the scan go through global memory. Load a tile once, scan it in "
            "shared memory, and store it once.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Running sums: in steps, as a tree, by tiles, and in one pass", run);
    lab.param("n", &Params::n, "32-bit integers to scan").fallback(20'000).range(1, 1LL << 38);
    lab.choice("input", &Params::input, "seeded integers, or all ones, for which y[i] is i + 1",
               {{"random", Input::random}, {"ones", Input::ones}});
    lab.needs(Capability::memory, [](const Params& p, const std::string& variant) {
        return (variant == "doubling" ? 3 : 2) * p.n * sizeof(unsigned);
    });

    lab.variant("doubling", "log2(n) steps over the whole array");
    lab.variant("tree", "up a tree and down again, in global memory");
    lab.variant("three_phase", "scan the tiles, scan their totals, add the totals");
    lab.variant("look_back", "one pass, in which each tile learns the sum before it");
    lab.variant("cub", "DeviceScan::InclusiveSum").peer("CUB");

    lab.value("last", "y[n - 1], the sum of all of x modulo 2^32");

    add_exercise(lab.exercise("three_phase"));
    return lab.finish();
}
