#include "problem.h"

#include <gpulab/lab.h>

#include <numeric>

namespace {

using gpulab::Count;

enum class Input { uniform, sorted, few_values };

struct Params {
    std::uint64_t n;
    Input input;
};

unsigned random_key(const Params& p, std::uint64_t seed, std::uint64_t i) {
    const std::uint64_t bits = gpulab::random_bits(seed, i);
    if (p.input != Input::few_values) {
        return static_cast<unsigned>(bits);
    }
    // Sixteen values. Two are the ends of the range, which a solution may be using as filling.
    const std::uint64_t which = bits % 16;
    return which == 0   ? 0
           : which == 1 ? ~0U
                        : static_cast<unsigned>(gpulab::random_bits(~seed, which));
}

// Deals the keys into piles by their top bits, so that all cores can sort.
std::vector<unsigned> sorted_keys(const Params& p, std::uint64_t seed) {
    constexpr unsigned piles = 256;
    std::vector<std::uint64_t> starts(piles + 1);
    for (std::uint64_t i = 0; i < p.n; ++i) {
        ++starts[random_key(p, seed, i) >> 24];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<unsigned> keys(p.n);
    for (std::uint64_t i = 0; i < p.n; ++i) {
        const unsigned key = random_key(p, seed, i);
        keys[--starts[key >> 24]] = key;
    }
    const std::uint64_t grain = 1 + piles * gpulab::default_grain / p.n;
    gpulab::parallel_for(piles, grain, [&](std::uint64_t begin, std::uint64_t end) {
        std::sort(keys.data() + starts[begin], keys.data() + starts[end]);
    });
    return keys;
}

void run(const Params& p, gpulab::Case& test) {
    test.reserve(0, p.n * sizeof(unsigned));
    const std::uint64_t seed = test.seed();
    const std::vector<unsigned>& right = test.reuse([&] { return sorted_keys(p, seed); });
    const auto keys = test.input<unsigned>("keys", p.n, [&](std::uint64_t i) {
        return p.input == Input::sorted ? right[i] : random_key(p, seed, i);
    });
    const auto sorted = test.output<unsigned>("sorted", {p.n});
    const std::optional<double> ms = test.run_and_time(
        {p.n, keys, sorted}, [&](gpulab::Checks& checks) { checks.equal(sorted, right); });

    test.value("median", sorted.at(p.n / 2));
    if (ms) {
        test.metric("keys_per_ns", static_cast<double>(p.n) / *ms / 1e6);
    }
}

// A short array is mostly the filling of its tiles, and says little.
double for_each_key(const Params& p, double accesses) {
    return p.n >= 5000 ? accesses * static_cast<double>(p.n) : gpulab::no_limit;
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases("n", {1, 2, 33})
        .edge_cases("n", {7, 1025}, {{"input", "few_values"}})
        .edge_cases("n", {2048}, {{"input", "sorted"}})
        .edge_cases("n", {9001})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.n / 8, 8192); },
            "One thread does much of the work. Let each thread find the place of one key, or a "
            "few.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Sorts keys: by a network, by merging, and digit by digit", run);
    lab.param("n", &Params::n, "32-bit keys to sort").fallback(8192).range(1, 4'000'000'000);
    lab.choice("input", &Params::input, "seeded keys; the same in order; or only 16 different ones",
               {{"uniform", Input::uniform},
                {"sorted", Input::sorted},
                {"few_values", Input::few_values}});
    // All but bitonic have a spare array, and the radix sorts a table of counts.
    lab.needs(Capability::memory, [](const Params& p, const std::string& variant) {
        return (variant == "bitonic" ? 8 : variant == "merge" ? 12 : 13) * p.n;
    });

    lab.variant("bitonic", "a fixed network of comparisons, with a launch for each step");
    lab.variant("merge", "merges runs in pairs, with a binary search for each key");
    lab.variant("radix", "for each byte: count, scan and move")
        .needs(Capability::compute_capability, 7.0, "for __match_any_sync");
    lab.variant("one_sweep",
                "one kernel for each byte, which sorts its tiles before it stores them")
        .needs(Capability::shared_memory_per_block, 82 * 1024, "for a tile of keys");
    lab.variant("cub", "DeviceRadixSort::SortKeys").peer("CUB");

    lab.value("median", "sorted[n / 2]");

    add_exercise(lab, "merge")
        .at_most(
            Count::global_stores,
            [](const Params& p) {
                return for_each_key(p, std::log2(static_cast<double>(p.n)) + 3);
            },
            "Each key is stored too often. Double the length of the sorted runs in every round, "
            "and store each key once in a round, straight to its place.");
    // Digits of 4 bits take 8 passes. Each reads a key twice, and its entry of the table.
    add_exercise(lab, "radix")
        .at_most(
            Count::global_loads, [](const Params& p) { return for_each_key(p, 32); },
            "Keys are read too often. Do not search or compare: count the digits of each tile, "
            "with 4 bits or more to a digit, and scan the counts to find each key's place.");
    return lab.finish();
}
