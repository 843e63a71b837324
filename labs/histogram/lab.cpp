#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

enum class Input { uniform, constant, skewed };

struct Params {
    std::uint64_t n;
    Input input;
};

unsigned char element(Input input, std::uint64_t seed, std::uint64_t i) {
    const std::uint64_t bits = gpulab::random_bits(seed, input == Input::constant ? 0 : i);
    // Each bit of a skewed byte is set one time in eight, so a third of the bytes are 0.
    return static_cast<unsigned char>(input == Input::skewed ? bits & bits >> 8 & bits >> 16
                                                             : bits);
}

std::vector<unsigned> reference_counts(const Params& params, std::uint64_t seed) {
    std::vector<unsigned> total(bins);
    std::mutex mutex;
    gpulab::parallel_for(params.n, 1 << 20, [&](std::uint64_t begin, std::uint64_t end) {
        std::array<unsigned, bins> counts{};
        for (std::uint64_t i = begin; i < end; ++i) {
            ++counts[element(params.input, seed, i)];
        }
        const std::scoped_lock lock(mutex);
        std::ranges::transform(total, counts, total.begin(), std::plus{});
    });
    return total;
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    const std::uint64_t seed = test.seed();
    const auto x = test.input<unsigned char>(
        "x", n, [seed, input = params.input](std::uint64_t i) { return element(input, seed, i); });
    const auto counts = test.output<unsigned>("counts", bins);
    const auto& right = test.reuse([&] { return reference_counts(params, seed); });
    test.run_and_time({n, x, counts}, [&](gpulab::Checks& checks) { checks.equal(counts, right); });

    test.value("total", counts.wrapping_sum());
    test.value("largest", std::ranges::max(counts.to_host()));
    test.traffic(n, 0);
}

void add_exercise(gpulab::Exercise& exercise) {
    exercise.edge_cases("n", {1, 33})
        .edge_case({{"n", 257}, {"input", "constant"}})
        .edge_case({{"n", 5000}, {"input", "skewed"}})
        // More equal bytes than a 16-bit count holds.
        .edge_case({{"n", 66'001}, {"input", "constant"}})
        .edge_case({{"n", 150'001}})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.n / 8, 8192); },
            "One thread does much of the work. Launch many blocks, and share the bytes among "
            "all their threads.")
        // Room for a fixed grid of 256 blocks, or for a block to every 1,024 bytes.
        .at_most(
            Count::global_atomics,
            [](const Params& p) { return std::max<std::uint64_t>(p.n / 4 + bins, 65'536); },
            "Count in shared memory, and add each block's counts to the global ones once. That "
            "costs 256 atomics a block, so let each block count at least 1,024 bytes.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Counts bytes: atomics, and private copies that keep them apart", run);
    lab.param("n", &Params::n, "bytes to count").fallback(100'000).range(1, 0xffff'ffffU);
    lab.choice(
        "input", &Params::input, "all values equally likely, one value only, or a third zeros",
        {{"uniform", Input::uniform}, {"constant", Input::constant}, {"skewed", Input::skewed}});
    lab.needs(Capability::memory, &Params::n);

    lab.variant("global_atomics", "an atomic addition in global memory for each byte");
    lab.variant("privatized", "a histogram in shared memory for each block");
    lab.variant("replicated", "a histogram in each bank of shared memory");
    lab.variant("cub", "DeviceHistogram::HistogramEven").peer("CUB");

    lab.value("total", "the sum of the counts");
    lab.value("largest", "the largest count");

    add_exercise(lab.exercise("privatized"));
    return lab.finish();
}
