#include "problem.h"
#include "reference.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;
using matmul::Input;

struct Params {
    std::uint64_t m;
    std::uint64_t n;
    std::uint64_t k;
    Input input;
};

// With 16 rows or more to a block, a grid's second dimension then holds enough blocks.
constexpr int longest_side = 1'000'000;

// The tuned variants also copy A and B, padded to whole tiles.
std::uint64_t device_bytes(const Params& p, const std::string& variant) {
    const bool copies = variant == "pipelined" || variant == "split_precision";
    const std::uint64_t copy = copies ? (p.m + 127 + p.n + 127) * (p.k + 15) : 0;
    return (p.m * p.k + p.k * p.n + p.m * p.n + copy) * sizeof(float);
}

double multiply_adds(const Params& p) {
    return static_cast<double>(p.m * p.n * p.k);
}

void run(const Params& params, gpulab::Case& test) {
    const matmul::Factors f{params.m, params.n, params.k, params.input, test.seed()};
    const auto a = test.input<float>("A", f.m * f.k, [&](std::uint64_t i) {
        return f.a(i / f.k, i % f.k) * f.imbalance(i % f.k);
    });
    const auto b = test.input<float>("B", f.k * f.n, [&](std::uint64_t i) {
        return f.b(i / f.n, i % f.n) / f.imbalance(i / f.n);
    });
    const auto c = test.output<float>("C", {f.m, f.n});
    const matmul::Reference& reference = test.reuse([&] { return matmul::Reference(f); });

    double error = 0;
    const std::optional<double> ms =
        test.run_and_time({f.m, f.n, f.k, a, b, c},
                          [&](gpulab::Checks& checks) { error = reference.check(c, checks); });

    // Two right answers may be off in opposite directions.
    test.value("top_left", c.at(0), 2 * reference.tolerance(0, 0, reference.exact(0, 0)));
    test.metric("error", error);
    if (ms) {
        test.metric("tflop_per_s", 2 * multiply_adds(params) / *ms / 1e9);
    }
}

// A matrix with a short side is mostly edges, and says little.
double if_large(const Params& p, double bound) {
    return std::min(p.m, p.n) >= 64 && p.k >= 16 ? bound : gpulab::no_limit;
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases({"m", "n", "k"}, {{1, 1, 1},
                                      {2, 3, 4},
                                      {32, 32, 32},
                                      {1, 70, 33},
                                      {70, 1, 33},
                                      {33, 31, 1},
                                      {67, 70, 45}})
        .at_most(
            Count::busiest_thread_accesses, [](const Params& p) { return 128 * p.k + 4096; },
            "One thread does much of the work. Give each thread one item of C, or a few.");
}

// The multiply-adds, with the tiles at the edges counted whole.
double in_whole_tiles(const Params& p, std::uint64_t side, std::uint64_t depth) {
    const auto whole = [](std::uint64_t size, std::uint64_t tile) {
        return (size + tile - 1) / tile * tile;
    };
    return multiply_adds({whole(p.m, side), whole(p.n, side), whole(p.k, depth)});
}

gpulab::Exercise& add_tiled_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return add_exercise(lab, name)
        .at_most(
            Count::global_loads,
            [](const Params& p) { return if_large(p, 2 * in_whole_tiles(p, 8, 8) / 8); },
            "The threads of a block load the same items again and again. Let them copy a tile "
            "of A and a tile of B into shared memory, and multiply from there.")
        .at_most(
            Count::global_load_sectors, [](const Params& p) { return if_large(p, 3); },
            Count::ideal_global_load_sectors,
            "The tiles are not loaded in a coalesced way. Let threadIdx.x run along a row, both in "
            "A and in B.");
}

void add_exercises(gpulab::Lab<Params>& lab) {
    add_exercise(lab, "coalesced")
        .at_most(
            Count::global_stores,
            [](const Params& p) { return if_large(p, 4 * static_cast<double>(p.m * p.n)); },
            "The running sum goes through global memory. Keep it in a local variable, and store it "
            "once.")
        // A warp that is 8, 16 or 32 threads wide needs 4 to 6 sectors for a step along k.
        .at_most(
            Count::global_load_sectors,
            [](const Params& p) { return if_large(p, 8 * multiply_adds(p) / 32); },
            "The loads are not coalesced. Let threadIdx.x choose the column of C, so that a warp "
            "reads along a row of B.");

    add_tiled_exercise(lab, "tiled");
    // A warp's step along k takes 2 wavefronts with one item in each thread, and 1/2 with 4 x 4.
    add_tiled_exercise(lab, "register_tiled")
        .edge_cases({"m", "n", "k"}, {{128, 128, 32}, {130, 129, 17}})
        .at_most(
            Count::shared_load_wavefronts,
            [](const Params& p) { return if_large(p, 0.75 * in_whole_tiles(p, 128, 32) / 32); },
            "Each item that comes from shared memory is used too seldom. Give each thread 4 x 4 "
            "items of C or more, load its items of A and B into local variables, and multiply "
            "every pair. Look for bank conflicts too.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Multiplies matrices: tiles, registers, pipelines and tensor cores", run);
    lab.param("m", &Params::m, "rows of A and of C").fallback(128).range(1, longest_side);
    lab.param("n", &Params::n, "columns of B and of C").fallback(128).range(1, longest_side);
    lab.param("k", &Params::k, "columns of A, and rows of B").fallback(128).range(1, longest_side);
    lab.choice("input", &Params::input,
               "items from -1 to 1; from 0 to 1; with the rows and columns of A and B scaled "
               "by 2^-20 to 2^20; or with items near 1e-12 that count beside items near 1",
               {{"mixed", Input::mixed},
                {"positive", Input::positive},
                {"scaled", Input::scaled},
                {"uneven", Input::uneven}});
    lab.needs(Capability::memory, device_bytes);

    lab.variant("naive", "a thread for each item, with a warp down a column of C");
    lab.variant("coalesced", "the same, with a warp along a row of C");
    lab.variant("tiled", "tiles of A and B in shared memory");
    lab.variant("register_tiled", "8 x 8 items of C in each thread's registers");
    lab.variant("pipelined", "the next tiles arrive while these are multiplied");
    lab.variant("split_precision", "tensor cores, on floats that are split into two halves")
        .needs(Capability::compute_capability, 7.0, "for tensor cores");
    lab.variant("cublas", "cublasSgemm, in true FP32").gpu_peer("cuBLAS");

    lab.value("top_left", "C[0][0]");

    add_exercises(lab);
    return lab.finish();
}
