#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

struct Params {
    std::uint64_t rows;
    std::uint64_t columns;
};

constexpr std::uint64_t most_elements = std::uint64_t{1} << 38;

void plan(const Params& params, gpulab::Plan& plan) {
    if (params.rows > most_elements / params.columns) {
        plan.mistake("rows", gpulab::text("a matrix of ", params.rows, " x ", params.columns,
                                          " has more than 2^38 elements"));
    }
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t rows = params.rows;
    const std::uint64_t columns = params.columns;
    const auto in = test.input<float>("in", rows * columns, test.uniform());
    const auto out = test.output<float>("out", {columns, rows});
    test.run_and_time({rows, columns, in, out}, [&](gpulab::Checks& checks) {
        checks.equal(out, [&](std::uint64_t i) { return in[i % rows * columns + i / rows]; });
    });

    test.value("top_right", out.at(rows - 1), 0);
    test.traffic();
}

// A full sector holds 8 floats. Tiles as narrow as 8 stay below 2.5 times that, even where rows do
// not start on sectors. A matrix with a short side is mostly edges, and says little.
double most_sectors(const Params& p) {
    const auto elements = static_cast<double>(p.rows * p.columns);
    return std::min(p.rows, p.columns) >= 64 ? 2.5 * elements / 8 : gpulab::no_limit;
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases({"rows", "columns"},
                    {{1, 1}, {2, 3}, {32, 32}, {1, 70}, {70, 1}, {33, 31}, {131, 197}})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return std::max<std::uint64_t>(p.rows * p.columns / 8, 8192); },
            "One thread does much of the work. Give each block one tile, and each of its "
            "threads a few elements.")
        .at_most(
            Count::global_load_sectors, most_sectors,
            "The loads are not coalesced. Let threadIdx.x run along a row of `in`, and turn the "
            "tile round in shared memory.")
        .at_most(Count::global_store_sectors, most_sectors,
                 "The stores are not coalesced. Let threadIdx.x run along a row of `out`, and turn "
                 "the tile round in shared memory.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Turns rows into columns: coalescing, tiles and bank conflicts", run);
    lab.plan(plan);
    lab.param("rows", &Params::rows, "rows of the input").fallback(256).range(1, 1LL << 36);
    lab.param("columns", &Params::columns, "columns of the input")
        .fallback(256)
        .range(1, 1LL << 36);
    lab.needs(Capability::memory,
              [](const Params& p) { return 2 * p.rows * p.columns * sizeof(float); });

    lab.variant("naive", "straight from the input to the output");
    lab.variant("tiled", "through a tile in shared memory");
    lab.variant("padded", "a tile with one spare column, and so no bank conflicts");
    lab.variant("vectorized", "larger tiles, and aligned 16-byte loads and stores");
    lab.variant("cublas", "cublasSgeam").gpu_peer("cuBLAS");

    lab.value("top_right", "out[0][rows - 1]");

    add_exercise(lab, "tiled");
    // A warp covers two rows of a padded tile of 16 x 16, and they share one bank: hence the 2.
    const std::string pad = "The floats of a column of the tile are in the same bank, which causes "
                            "bank conflicts. Make each row of the tile one float longer.";
    add_exercise(lab, "padded")
        .at_most(Count::shared_load_wavefronts, 2, Count::ideal_shared_load_wavefronts, pad)
        .at_most(Count::shared_store_wavefronts, 2, Count::ideal_shared_store_wavefronts, pad);
    return lab.finish();
}
