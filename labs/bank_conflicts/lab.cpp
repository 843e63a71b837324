#include "problem.h"

#include <gpulab/lab.h>

#include <numeric>

namespace {

struct Params {
    unsigned chunk;
    unsigned m;
};

constexpr unsigned banks = 32;
// Enough that the barriers around the timed loop cost under 1% of it.
constexpr unsigned fewest_visits = 64;

std::uint64_t word_count(const Params& params) {
    return std::uint64_t{lanes} * params.chunk * params.m;
}

void run(const Params& params, gpulab::Case& test) {
    const bool chunked = test.variant() == "chunked";
    const unsigned passes = (fewest_visits + params.chunk - 1) / params.chunk;
    const unsigned adds_per_word = warps * passes * adds_per_visit;
    const auto words = test.output<unsigned>("words", word_count(params));
    const auto cycles = test.output<std::int64_t>("cycles", 1);

    // A word tells which lane marked it and how often, so this checks the pattern that was timed.
    const auto marked = [&](std::uint64_t word) {
        const std::uint64_t multiple = word / params.m;
        const std::uint64_t lane = chunked ? multiple / params.chunk : multiple % lanes;
        return word % params.m == 0 ? (lane + 1) * adds_per_word : 0;
    };
    const Problem problem{params.chunk, params.m, passes, words, cycles};
    test.run_and_time(problem, [&](gpulab::Checks& checks) { checks.equal(words, marked); });

    const unsigned ways = std::gcd(chunked ? params.chunk * params.m : params.m, banks);
    test.value("predicted_ways", ways);

    const double chunk = params.chunk;
    gpulab::Plot plot{.title = gpulab::text("Bank conflicts against chunk, m = ", params.m),
                      .x_label = "chunk",
                      .y_label = "cycles for one access by a warp",
                      .series = {{"predicted", {{chunk, static_cast<double>(ways)}}}},
                      .across_cases = true};
    if (test.device().kind == "cuda") {
        const double per_access = static_cast<double>(cycles.at(0)) / (adds_per_word * chunk);
        test.metric("cycles_per_access", per_access);
        plot.series.push_back({"measured", {{chunk, per_access}}});
    }
    test.show(std::move(plot));
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("What it costs when a warp's lanes meet in a bank of shared memory", run);
    lab.param("chunk", &Params::chunk, "multiples for each thread").fallback(4).range(1, 4096);
    lab.param("m", &Params::m, "the number whose multiples are marked").fallback(3).range(1, 4096);
    lab.needs(Capability::max_threads_per_block, [](const Params&) { return warps * lanes; });
    lab.needs(
        Capability::shared_memory_per_block,
        [](const Params& p) { return word_count(p) * sizeof(unsigned); },
        "for 32 * chunk * m words");

    lab.variant("chunked", "each thread takes a contiguous chunk of the multiples");
    lab.variant("interleaved", "the threads take the multiples in turn");

    lab.value("predicted_ways", "how many of a warp's threads meet in one bank");
    return lab.finish();
}
