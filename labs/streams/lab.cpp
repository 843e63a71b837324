#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

struct Params {
    std::uint64_t n;
    unsigned chunks;
};

gpulab::Plot timeline_of(const std::vector<Span>& spans) {
    gpulab::Plot plot{.title = "Timeline",
                      .x_label = "milliseconds",
                      .series = {{"to the device"}, {"kernels"}, {"to the host"}},
                      .is_timeline = true};
    for (const Span& span : spans) {
        plot.series.at(static_cast<std::size_t>(span.step))
            .points.push_back({span.start_ms, span.end_ms});
    }
    return plot;
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t n = params.n;
    const std::uint64_t array = n * sizeof(float);
    test.reserve(array, 2 * array);

    // The items are whole numbers below 2^20, so no way to write the kernel rounds. The peer only
    // copies.
    const bool has_kernel = test.variant() != "bare_copies";
    const auto item = [seed = test.seed()](std::uint64_t i) {
        return static_cast<float>(gpulab::random_bits(seed, i) >> 44);
    };
    const auto right = [&](std::uint64_t i) { return has_kernel ? 2 * item(i) + 1 : item(i); };

    const auto host =
        test.variant() == "pageable" ? gpulab::Location::pageable : gpulab::Location::pinned;
    const auto x = test.input<float>("x", n, item, host);
    const auto y = test.output<float>("y", {n}, host);
    const auto buffer = test.output<float>("buffer", {n});
    const auto check = [&](gpulab::Checks& checks) {
        checks.equal(buffer, right);
        checks.equal(y, right);
    };
    Problem problem{n, params.chunks, x, y, buffer, nullptr};
    const std::optional<double> ms = test.run_and_time(problem, check);

    if (has_kernel) {
        test.value("last", y.at(n - 1), 0);
    }
    if (ms) {
        test.metric("bus_gb_per_s", 2 * static_cast<double>(array) / *ms / 1e6);
    }
    // Events around every step cost time, so the timeline comes from a run of its own.
    if (ms && !test.is_exercise()) {
        std::vector<Span> spans;
        problem.spans = &spans;
        test.run_once(problem, check);
        test.show(timeline_of(spans));
    }
}

void add_exercise(gpulab::Exercise& exercise) {
    exercise
        .edge_cases({"n", "chunks"},
                    {{1, 1}, {3, 8}, {1000, 1}, {2049, 2}, {10'007, 3}, {40'003, 13}})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.n / p.chunks / 8, 1024); },
            "One thread does much of the work. Launch a thread for each float of a chunk.")
        // The first copy to the device and the last copy back may have nothing to overlap.
        .at_least(
            Count::overlapping_copies,
            [](const Params& p) {
                return p.n / p.chunks >= 1000 ? 2.0 * (p.chunks - 1) : gpulab::no_limit;
            },
            "The copies take turns with all other work. Cut both of them into `chunks` pieces, use "
            "cudaMemcpyAsync and several streams, and let the host wait only at the end.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Copies to the device and back: pinned memory, streams and events", run);
    lab.param("n", &Params::n, "floats to send through the device")
        .fallback(65'536)
        .range(1, 1LL << 38);
    lab.param("chunks", &Params::chunks, "pieces that `overlapped` cuts them into")
        .fallback(8)
        .range(1, 256);
    lab.needs(Capability::memory, [](const Params& p, const std::string& variant) {
        return (variant == "bare_copies" ? 2 : 1) * p.n * sizeof(float);
    });

    lab.variant("pageable", "ordinary host memory, and one step after another").wall_clock();
    lab.variant("pinned", "pinned host memory, and one step after another").wall_clock();
    lab.variant("overlapped", "chunks, whose steps overlap in three streams").wall_clock();
    lab.variant("bare_copies", "both copies at once, and no kernel")
        .peer("CUDA's copy engines")
        .wall_clock();

    lab.value("last", "y[n - 1]");

    add_exercise(lab.exercise("overlapped"));
    return lab.finish();
}
