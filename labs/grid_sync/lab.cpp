#include "problem.h"

#include <gpulab/lab.h>

#include <bit>

namespace {

using Ring = std::vector<std::uint32_t>;

struct Params {
    std::uint64_t n;
    unsigned rounds;
    unsigned block;
    std::optional<unsigned> blocks;
};

// Spelt out again, and not through mix(), so that a slip in either shows.
Ring ring_after(Ring now, unsigned rounds) {
    const std::uint64_t n = now.size();
    Ring next(n);
    for (unsigned round = 0; round < rounds; ++round) {
        gpulab::parallel_for(n, 1 << 20, [&](std::uint64_t begin, std::uint64_t end) {
            for (std::uint64_t i = begin; i < end; ++i) {
                const std::uint32_t right = now[i + 1 == n ? 0 : i + 1];
                next[i] = round + (now[n - 1 - i] ^ std::rotl(now[i] + right, 5));
            }
        });
        now.swap(next);
    }
    return now;
}

void check_proof(const ArrivalProof& proof, unsigned rounds, gpulab::Checks& checks) {
    const std::uint64_t due = proof.threads * rounds;
    checks.that(due > 0 && proof.arrivals == due,
                gpulab::text(proof.arrivals, " arrivals at the barriers, expected ", due));
    checks.that(proof.witnesses == due,
                gpulab::text("a thread passed a barrier before all had arrived, ",
                             due - proof.witnesses, " times of ", due));
}

std::uint64_t three_rings_bytes(const Params& params) {
    return 3 * params.n * sizeof(std::uint32_t);
}

void run(const Params& params, gpulab::Case& test) {
    test.reserve(three_rings_bytes(params), three_rings_bytes(params));
    const Ring start = gpulab::tabulate<std::uint32_t>(
        params.n, [seed = test.seed()](std::uint64_t i) { return gpulab::random_bits(seed, i); });
    const auto cells = test.output<std::uint32_t>("cells", params.n);
    const Problem problem{.n = params.n,
                          .rounds = params.rounds,
                          .block = params.block,
                          .blocks = params.blocks.value_or(0),
                          .start = test.input("start", start),
                          .cells = cells,
                          .spare = test.output<std::uint32_t>("spare", params.n)};
    const auto check_cells = [&](gpulab::Checks& checks) {
        checks.equal(cells, test.reuse([&] { return ring_after(start, params.rounds); }));
    };

    // The proof's atomics cost more than the barrier does, so it gets a run of its own, which is
    // neither timed nor counted.
    if (test.variant() == "cooperative" && !test.is_exercise() && !test.is_profiled()) {
        const auto proof = test.output<ArrivalProof>("proof", 1);
        Problem proving = problem;
        proving.proof = proof;
        test.run_once(proving, [&](gpulab::Checks& checks) {
            check_proof(proof.at(0), params.rounds, checks);
            check_cells(checks);
        });
    }

    if (const std::optional<double> ms = test.run_and_time(problem, check_cells)) {
        test.metric("us_per_round", *ms * 1000 / params.rounds);
    }
    test.value("sum", cells.wrapping_sum());
}

// A cell takes 4 accesses. This allows 8, with the work shared among 16 threads, or among those of
// a smaller grid that the parameters ask for.
std::uint64_t most_accesses(const Params& params) {
    const std::uint64_t threads = std::uint64_t{params.blocks.value_or(16)} * params.block;
    return std::max<std::uint64_t>(params.n * 8 / std::min<std::uint64_t>(threads, 16), 500) *
           params.rounds;
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("A barrier for the whole grid, against a launch for each step", run);
    lab.param("n", &Params::n, "cells in the ring").fallback(4096).range(1, 1LL << 40);
    lab.param("rounds", &Params::rounds, "steps").fallback(20).range(1, 100'000);
    lab.param("block", &Params::block, "threads per block").fallback(256).range(1, 1024);
    lab.param("blocks", &Params::blocks, "blocks; by default a thread per cell, as far as they fit")
        .range(1, std::numeric_limits<int>::max());
    lab.needs(Capability::memory, three_rings_bytes);
    lab.needs(Capability::max_threads_per_block, &Params::block);

    // The cost of launching is the lesson, so the wall clock times all three.
    lab.variant("cooperative", "one launch, and grid.sync() after each round")
        .needs(Capability::cooperative_launch)
        .wall_clock();
    lab.variant("relaunch", "a launch for each round").wall_clock();
    lab.variant("graph", "those launches, replayed as one graph").wall_clock();

    lab.value("sum", "the sum of the cells after the last round");

    lab.exercise("cooperative")
        .rule(Rule::one_cooperative_launch)
        .at_most(Count::busiest_thread_accesses, most_accesses,
                 "Share the cells among many threads.")
        .allow_host_output("spare")
        .edge_cases({"n", "rounds"}, {{1, 1}, {2, 2}, {33, 3}})
        .edge_case({{"n", 100}, {"rounds", 4}, {"block", 48}})
        .edge_case({{"n", 1000}, {"rounds", 7}})
        .edge_case({{"n", 1100}, {"rounds", 2}, {"block", 1024}})
        .edge_case({{"n", 5000}, {"rounds", 10}, {"block", 96}, {"blocks", 3}})
        .edge_case({{"n", 300'007}, {"rounds", 3}});
    return lab.finish();
}
