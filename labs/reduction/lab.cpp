#include "problem.h"

#include <gpulab/lab.h>

#include <bit>

namespace {

using gpulab::Count;

enum class Input { mixed, positive, integers };

struct Params {
    std::uint64_t n;
    Input input;
};

float element(Input input, std::uint64_t seed, std::uint64_t i) {
    const float fraction = gpulab::random_float(seed, i);
    if (input == Input::integers) {
        // Never 0, so that every element matters.
        constexpr std::array<float, 4> values{-2, -1, 1, 2};
        return values[static_cast<int>(4 * fraction)];
    }
    return input == Input::mixed ? 2 * fraction - 1 : fraction;
}

struct Sums {
    double plain = 0;
    double absolute = 0;
};

// The elements are multiples of 2^-24, so a double holds the sum of one piece exactly.
Sums reference_sums(const Params& params, std::uint64_t seed) {
    constexpr std::uint64_t piece = 1 << 20;
    const auto sum_piece = [&](std::uint64_t k) {
        Sums sums;
        for (std::uint64_t i = k * piece; i < std::min(params.n, (k + 1) * piece); ++i) {
            const double x = element(params.input, seed, i);
            sums = {sums.plain + x, sums.absolute + std::abs(x)};
        }
        return sums;
    };
    Sums total;
    for (const Sums& sums : gpulab::tabulate<Sums>(params.n / piece + 1, sum_piece, 1)) {
        total = {total.plain + sums.plain, total.absolute + sums.absolute};
    }
    return total;
}

// Twice the worst case of a balanced tree, in which each of the log2(n) levels is off by at most
// 2^-24 of the absolute sum. Small integers of mixed sign add up exactly.
double error_bound(const Params& params, const Sums& sums) {
    const auto levels = static_cast<double>(std::bit_width(params.n - 1));
    return params.input == Input::integers ? 0 : levels * 0x1p-23 * sums.absolute;
}

void run(const Params& params, gpulab::Case& test) {
    if (test.variant() == "atomic" && params.input == Input::positive) {
        throw gpulab::Skip("one running sum of positive floats cannot keep to the error bound");
    }
    const std::uint64_t n = params.n;
    const std::uint64_t seed = test.seed();
    const auto x = test.input<float>(
        "x", n, [seed, input = params.input](std::uint64_t i) { return element(input, seed, i); });
    const auto sum = test.output<float>("sum", 1);
    const Sums& right = test.reuse([&] { return reference_sums(params, seed); });
    const double bound = error_bound(params, right);
    test.run_and_time({n, x, sum}, [&](gpulab::Checks& checks) {
        checks.near(sum, std::vector{right.plain}, bound);
    });

    // Two right answers may lie on opposite sides of the exact one.
    test.value("sum", sum.at(0), 2 * bound);
    test.metric("error", std::abs(sum.at(0) - right.plain));
    test.traffic(n * sizeof(float), 0);
}

double few(const Params& params, std::uint64_t elements_each) {
    return static_cast<double>(std::max<std::uint64_t>(params.n / elements_each, 4096));
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases("n", {1, 33, 256, 1025}, {{"input", "integers"}})
        .edge_case({{"n", 5000}})
        // Above 256 * 256, blocks of 256 need a third pass.
        .edge_case({{"n", 66'001}, {"input", "integers"}})
        .at_most(
            Count::busiest_thread_accesses, [](const Params& p) { return few(p, 8); },
            "One thread does much of the work. Give each block a part of x, and let its "
            "threads add that part up as a tree.")
        .at_most(
            Count::global_atomics, [](const Params& p) { return few(p, 16); },
            "Atomic additions to one sum take turns. Add up within each block first, and make "
            "at most one atomicAdd for a block or a warp.")
        .at_most(
            Count::shared_atomics, [](const Params& p) { return few(p, 16); },
            "Atomic additions take turns in shared memory too. Add up as a tree.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("The sum of an array: atomics, trees and shuffles", run);
    lab.param("n", &Params::n, "floats to add up").fallback(20'000).range(1, 1LL << 38);
    lab.choice(
        "input", &Params::input,
        "floats from -1 to 1, floats from 0 to 1, or small integers, whose sum must be exact",
        {{"mixed", Input::mixed}, {"positive", Input::positive}, {"integers", Input::integers}});
    lab.needs(Capability::memory, [](const Params& p) { return p.n * sizeof(float); });

    lab.variant("atomic", "an atomic addition for each element");
    lab.variant("interleaved", "a tree in shared memory, with bank conflicts");
    lab.variant("sequential", "a tree in shared memory that folds one half onto the other");
    lab.variant("shuffle", "a tree in each warp's registers");
    lab.variant("single_pass", "one launch, with many elements for each thread");
    lab.variant("cub", "DeviceReduce::Sum").peer("CUB");

    lab.value("sum", "the sum of x");

    add_exercise(lab, "sequential")
        .at_most(Count::bank_conflicts, 0,
                 "Threads of one warp use different words of the same bank. In each step, let "
                 "thread t add element t + half to element t.");
    add_exercise(lab, "shuffle")
        .at_least(
            Count::shuffles, [](const Params& p) { return p.n >= 5000 ? 1 : 0; },
            "Add up the 32 values of a warp with __shfl_down_sync, not in shared memory.");
    return lab.finish();
}
