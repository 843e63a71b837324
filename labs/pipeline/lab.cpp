#include "problem.h"

#include <gpulab/lab.h>

namespace {

enum class Input { index, random };

struct Params {
    std::uint64_t n;
    unsigned block;
    Input input;
};

// The largest number whose square fits an int64 is a little above this.
constexpr std::uint64_t largest_root = 3'000'000'000;

std::int64_t random_x(std::uint64_t seed, std::uint64_t t) {
    return static_cast<std::int64_t>(gpulab::random_bits(seed, t) % (2 * largest_root)) -
           static_cast<std::int64_t>(largest_root);
}

void record_traffic(const Params& params, gpulab::Case& test) {
    const std::uint64_t array = params.n * sizeof(std::int64_t);
    const std::uint64_t x = params.input == Input::random ? array : 0;
    const std::uint64_t intermediates = test.variant() == "fused" ? 0 : 2 * array;
    test.traffic(x + intermediates, 3 * array);
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    const bool random = params.input == Input::random;
    const auto x = [random, seed = test.seed()](std::uint64_t t) {
        return random ? random_x(seed, t) : static_cast<std::int64_t>(t);
    };
    const std::int64_t* device_x = random ? test.input<std::int64_t>("x", n, x).data() : nullptr;
    const auto a = test.output<std::int64_t>("A", n);
    const auto b = test.output<std::int64_t>("B", n);
    const auto c = test.output<std::int64_t>("C", n);

    // Closed forms, so that the check depends on no other output.
    const auto square = [&](std::uint64_t t) { return x(t) * x(t); };
    const auto offset = [](std::uint64_t t) { return static_cast<std::int64_t>(t); };
    const Problem problem{n, params.block, device_x, a, b, c};
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        checks.equal(a, square);
        checks.equal(b, [&](std::uint64_t t) { return square(n - t - 1) - offset(t); });
        checks.equal(c, [&](std::uint64_t t) { return square(t) + offset(t) - offset(n) + 5; });
    });

    test.value("first", c.at(0));
    test.value("last", c.at(n - 1));
    test.value("sum", c.wrapping_sum());
    record_traffic(params, test);
}

// Where blocks take tiles as they come, one block may get them all, at up to 10 accesses an
// element.
std::uint64_t most_accesses(const Params& params) {
    return std::max<std::uint64_t>(params.n * 10 / std::min(params.block, 20U), 500);
}

void finish_exercise(gpulab::Exercise& exercise) {
    exercise.at_most(gpulab::Count::busiest_thread_accesses, most_accesses,
                     "Share the elements among many threads.");
    for (const int n : {1, 2, 33, 257}) {
        exercise.edge_case({{"n", n}}).edge_case({{"n", n}, {"input", "random"}});
    }
    // The square of the last index of 65,537 is the first that overflows 32 unsigned bits.
    exercise.edge_case({{"n", 1000}, {"block", 1024}})
        .edge_case({{"n", 1000}, {"input", "random"}})
        .edge_case({{"n", 5000}, {"block", 48}, {"input", "random"}})
        .edge_case({{"n", 65'537}})
        .edge_case({{"n", 400'001}, {"input", "random"}});
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Three dependent tasks: as three kernels, as one, and fused", run);
    lab.param("n", &Params::n, "elements in each array").fallback(100'000).range(1, largest_root);
    lab.param("block", &Params::block, "threads per block").fallback(256).range(1, 1024);
    lab.choice("input", &Params::input, "what A squares: the index, or a seeded x[t]",
               {{"index", Input::index}, {"random", Input::random}});
    lab.needs(Capability::memory, [](const Params& p) {
        return (p.input == Input::random ? 4 : 3) * p.n * sizeof(std::int64_t);
    });
    lab.needs(Capability::max_threads_per_block, &Params::block);

    lab.variant("three_kernels", "a kernel for each task");
    lab.variant("cooperative", "one kernel, with a grid barrier between the tasks")
        .needs(Capability::cooperative_launch);
    lab.variant("graph", "the three kernels, replayed as a graph");
    lab.variant("fused", "one pass that recomputes instead of reading A and B");

    lab.value("first", "C[0]");
    lab.value("last", "C[n - 1]");
    lab.value("sum", "the sum of C modulo 2^64");

    finish_exercise(lab.exercise("three_kernels")
                        .at_least(
                            Count::launches,
                            [](const Params& params) { return params.n > 2 ? 3 : no_limit; },
                            "Give each of the three tasks a kernel of its own."));
    finish_exercise(lab.exercise("cooperative").rule(Rule::one_cooperative_launch));
    return lab.finish();
}
