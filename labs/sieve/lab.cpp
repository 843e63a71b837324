#include "bounds.h"
#include "problem.h"
#include "reference.h"

#include <gpulab/lab.h>

#include <bit>
#include <numeric>
#include <ostream>

namespace {

using gpulab::Capability;
using gpulab::text;

struct Params {
    std::uint64_t lo;
    std::uint64_t hi;
    unsigned block;
    bool list;
};

constexpr std::uint64_t most_stretches = 1024;
// The primes of such a range make a file of 2 GB.
constexpr std::uint64_t widest_list = std::uint64_t{1} << 32;

std::uint64_t list_words(const Params& params) {
    return params.list ? (params.hi - params.lo) / 32 + 1 : 0;
}

void plan(const Params& params, gpulab::Plan& plan) {
    if (params.lo > params.hi) {
        plan.mistake("lo", text("lo (", params.lo, ") is above hi (", params.hi, ")"));
        return;
    }
    if (params.list && params.hi - params.lo > widest_list) {
        plan.mistake("list",
                     text("hi - lo is ", params.hi - params.lo, ", and list allows at most ",
                          widest_list, "; list the range in parts"));
        return;
    }
    if (plan.variant == "primesieve") {
        return;
    }
    plan.needs(Capability::max_threads_per_block, params.block);
    if (plan.variant == "shared_block") {
        constexpr std::uint64_t most_ints = ~std::uint64_t{0} / sizeof(int);
        plan.needs(Capability::shared_memory_per_block,
                   (std::min(params.hi, most_ints - 1) + 1) * sizeof(int),
                   "for an int for each number up to hi");
    } else {
        const std::uint64_t words = most_primes_up_to(integer_root(params.hi)) + list_words(params);
        plan.needs(Capability::memory, words * sizeof(unsigned),
                   params.list ? "for the sieving primes and the list" : "for the sieving primes");
    }
}

// "3 for the numbers 20 to 29", so that a failure says where to look.
gpulab::ExpectedItem describe_count(const Problem& problem, std::uint64_t s,
                                    unsigned long long count) {
    const std::uint64_t first = problem.lo + s * problem.stretch;
    const std::uint64_t last = first + std::min(problem.stretch - 1, problem.hi - first);
    return {count, first == last ? text(" for the number ", first)
                                 : text(" for the numbers ", first, " to ", last)};
}

void write_primes(std::ostream& file, std::uint64_t lo, const gpulab::Buffer<unsigned>& listed) {
    listed.for_each_piece([&](std::uint64_t word, std::span<const unsigned> words) {
        for (unsigned bits : words) {
            for (; bits != 0; bits &= bits - 1) {
                file << lo + 32 * word + std::countr_zero(bits) << '\n';
            }
            ++word;
        }
    });
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t list_bytes = list_words(params) * sizeof(unsigned);
    test.reserve(list_bytes, list_bytes);

    // hi - lo + 1 would overflow for the widest range.
    const std::uint64_t stretch = (params.hi - params.lo) / most_stretches + 1;
    const auto stretches = static_cast<unsigned>((params.hi - params.lo) / stretch + 1);
    const auto counts = test.output<unsigned long long>("counts", stretches);
    std::optional<gpulab::Buffer<unsigned>> listed;
    if (params.list) {
        listed = test.output<unsigned>("listed", list_words(params));
    }
    const Problem problem{.lo = params.lo,
                          .hi = params.hi,
                          .stretch = stretch,
                          .stretches = stretches,
                          .block = params.block,
                          .shared_bytes = test.device().shared_memory_per_block,
                          .counts = counts,
                          .listed = listed ? listed->data() : nullptr};

    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        const Reference& right = test.reuse([&] { return make_reference(problem); });
        checks.each(
            counts, [&](std::uint64_t s, auto count) { return count == right.counts[s]; },
            [&](std::uint64_t s) { return describe_count(problem, s, right.counts[s]); });
        if (listed) {
            checks.equal(*listed, right.listed);
        }
    });

    const auto found = counts.to_host();
    test.value("count", std::accumulate(found.begin(), found.end(), std::uint64_t{0}));
    if (listed) {
        test.artifact("primes", "primes.txt",
                      [&](std::ostream& file) { write_primes(file, params.lo, *listed); });
    }
}

// A lone thread has one active lane in each step. The bound leaves room for one thread to clear the
// sieve or count the primes, and in a range far above its root, to find the sieving primes.
void demand_busy_warps(gpulab::Exercise& exercise) {
    exercise.at_most(
        gpulab::Count::warp_steps,
        [](const Params& p) {
            const bool is_telling =
                p.block >= 32 &&
                p.hi - p.lo >= std::max<std::uint64_t>(100 * integer_root(p.hi), 10'000);
            return is_telling ? 0.75 : gpulab::no_limit;
        },
        gpulab::Count::active_lane_steps,
        "One thread of a block does nearly all its work. Launch blocks of problem.block threads, "
        "and share the crossing out among them.");
}

void add_small_edge_cases(gpulab::Exercise& exercise) {
    exercise.edge_cases("hi", {0, 1, 2, 3, 4, 25})
        .edge_case({{"lo", 2}, {"hi", 2}})
        .edge_case({{"lo", 49}, {"hi", 121}})
        .edge_case({{"hi", 961}, {"block", 48}})
        .edge_case({{"lo", 1000}, {"hi", 5041}, {"block", 1}})
        .edge_case({{"hi", 11'881}, {"block", 256}})
        .edge_case({{"hi", 12'000}});
}

void add_large_edge_cases(gpulab::Exercise& exercise) {
    exercise.edge_case({{"hi", 1'018'081}, {"block", 256}})
        .edge_case({{"lo", 999'983}, {"hi", 4'000'037}})
        .edge_case({{"lo", 4'294'867'296}, {"hi", 4'295'098'369}})
        .edge_case({{"lo", 1'000'005'900'000}, {"hi", 1'000'006'000'009}, {"block", 256}});
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("The primes in a range, from one block's shared memory up to 2^64", run);
    lab.plan(plan);
    lab.param("lo", &Params::lo, "the first number of the range").fallback(0);
    lab.param("hi", &Params::hi, "the last number of the range").fallback(10'000);
    lab.param("block", &Params::block, "threads per block; wheel rounds up to whole warps")
        .fallback(1024)
        .range(1, 1024);
    lab.param("list", &Params::list, "also write the primes to a file").fallback(false);

    lab.variant("shared_block", "one block, with an int for each number in shared memory");
    lab.variant("segmented", "a segment for each block, with a bit for each odd number")
        .needs(Capability::shared_memory_per_block, 36 << 10, "for a segment and its counts");
    lab.variant("wheel", "tuned: a wheel of 30, and a method for each size of sieving prime")
        .needs(Capability::shared_memory_per_block, 1 << 10, "for a segment");
    lab.variant("primesieve", "libprimesieve on all CPU cores").cpu_peer("libprimesieve");

    lab.value("count", "how many primes there are from lo to hi");

    Exercise& shared_block =
        lab.exercise("shared_block")
            .at_most(Count::blocks, 1, Count::launches, "Launch a single block.")
            .at_least(
                Count::shared_loads,
                [](const Params& params) { return params.hi - params.lo >= 100 ? 1 : no_limit; },
                "Keep the sieve in a __shared__ array.");
    demand_busy_warps(shared_block);
    add_small_edge_cases(shared_block);
    Exercise& segmented =
        lab.exercise("segmented")
            .at_least(
                Count::blocks,
                [](const Params& params) {
                    return params.hi - params.lo >= 2'000'000 ? 2 : no_limit;
                },
                "Cut the range into segments, and give each to a block of its own.");
    demand_busy_warps(segmented);
    add_small_edge_cases(segmented);
    add_large_edge_cases(segmented);
    return lab.finish();
}
