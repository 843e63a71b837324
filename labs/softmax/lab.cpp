#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

struct Params {
    unsigned rows;
    unsigned columns;

    std::uint64_t items() const { return std::uint64_t{rows} * columns; }
};

// Rows of four kinds take turns: plain, large, very negative with gaps, and steeply rising.
float item(const Params& p, std::uint64_t seed, std::uint64_t row, unsigned column) {
    const float noise = 8 * gpulab::random_float(seed, row * p.columns + column) - 4;
    switch (row % 4) {
    case 0:
        return noise;
    case 1:
        return noise + 1000;
    case 2:
        return column + 1 < p.columns && (column < p.columns / 2 || noise > 2) ? -INFINITY
                                                                               : noise - 1000;
    default:
        return noise + 200 * static_cast<float>(column) / static_cast<float>(p.columns);
    }
}

// The logarithm of a row's total. Every item but -infinity is near enough to the last for a double.
double log_total(const Params& p, std::uint64_t seed, std::uint64_t row) {
    const double last = item(p, seed, row, p.columns - 1);
    double total = 0;
    for (unsigned column = 0; column < p.columns; ++column) {
        total += std::exp(item(p, seed, row, column) - last);
    }
    return last + std::log(total);
}

// A float's rounding is off by up to 2^-24. An exponent of up to 88 multiplies a few of those, and
// the additions of the total make one each, which mostly cancel. Tiny results may become 0.
gpulab::Tolerance tolerance(const Params& p) {
    return {.absolute = 1e-36, .relative = (512 + p.columns / 8.0) * 0x1p-24};
}

void run(const Params& p, gpulab::Case& test) {
    const std::uint64_t seed = test.seed();
    const auto at = [&](std::uint64_t i) { return item(p, seed, i / p.columns, i % p.columns); };
    const auto x = test.input<float>("x", p.items(), at);
    const auto y = test.output<float>("y", {p.rows, p.columns});
    test.run_and_time({p.rows, p.columns, x, y}, [&](gpulab::Checks& checks) {
        const std::vector<double>& logs = test.reuse([&] {
            return gpulab::tabulate<double>(
                p.rows, [&](std::uint64_t row) { return log_total(p, seed, row); },
                1 + gpulab::default_grain / p.columns);
        });
        checks.near(
            y, [&](std::uint64_t i) { return std::exp(at(i) - logs[i / p.columns]); },
            tolerance(p));
    });

    test.value("top_left", y.at(0), 2 * tolerance(p).around(y.at(0)));
    // The least that any softmax moves, so that all the variants' GB/s can be compared.
    test.traffic();
}

// A short row leaves most lanes idle, and says little.
double if_long(const Params& p, double bound) {
    return p.columns >= 256 ? bound : gpulab::no_limit;
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases({"rows", "columns"},
                    {{1, 1}, {1, 3}, {4, 1}, {5, 33}, {4, 256}, {33, 257}, {4, 4099}})
        .at_most(
            Count::global_load_sectors, [](const Params& p) { return if_long(p, 2); },
            Count::ideal_global_load_sectors,
            "The loads are not coalesced. Let neighbouring threads read neighbouring items of one "
            "row.")
        .at_most(
            Count::busiest_thread_accesses, [](const Params& p) { return p.columns / 2 + 1024; },
            "One thread does much of the work. Give each row a block, whose threads share its "
            "items.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Turns rows of scores into weights, in three passes, two and one", run);
    lab.param("rows", &Params::rows, "rows of the matrix").fallback(64).range(1, 100'000'000);
    lab.param("columns", &Params::columns, "items in a row").fallback(1024).range(1, 1 << 22);
    lab.needs(Capability::memory, [](const Params& p) { return 2 * p.items() * sizeof(float); });

    lab.variant("thread_per_row", "a thread goes along its row three times");
    lab.variant("block_per_row", "a block shares a row, with two reductions");
    lab.variant("online", "the largest item and the total in one pass");
    lab.variant("resident", "a row is read once, and waits in registers");

    lab.value("top_left", "y[0][0]");

    add_exercise(lab, "block_per_row");
    add_exercise(lab, "online")
        .at_most(
            Count::global_load_bytes,
            [](const Params& p) {
                return if_long(p, 2.25 * sizeof(float) * static_cast<double>(p.items()));
            },
            "Each item is read more than twice. Find the largest item and the total in one pass, "
            "and rescale the total whenever the largest grows.");
    return lab.finish();
}
