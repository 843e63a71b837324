#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

struct Params {
    std::int64_t rows;
    std::int64_t columns;
    int radius;
};

// With 16 rows or more to a block, a grid's second dimension then holds enough blocks.
constexpr int longest_side = 1'000'000;

std::uint64_t pixels(const Params& p) {
    return p.rows * p.columns;
}

// Pixels are whole numbers up to 255, and weights odd numbers from -127 to 127. Every sum of 225
// products is then below 2^24, and so is exact in a float, in whatever order it is added up.
int pixel(std::uint64_t seed, std::uint64_t index) {
    return static_cast<int>(gpulab::random_bits(seed, index) % 256);
}

int weight(std::uint64_t seed, std::uint64_t index) {
    return (pixel(~seed, index) - 128) | 1;
}

float filtered(const Params& p, std::uint64_t seed, const std::vector<float>& filter,
               std::int64_t index) {
    const std::int64_t row = index / p.columns;
    const std::int64_t column = index % p.columns;
    double sum = 0;
    std::size_t tap = 0;
    for (std::int64_t r = row - p.radius; r <= row + p.radius; ++r) {
        for (std::int64_t c = column - p.radius; c <= column + p.radius; ++c, ++tap) {
            if (r >= 0 && r < p.rows && c >= 0 && c < p.columns) {
                sum += static_cast<double>(filter[tap]) * pixel(seed, r * p.columns + c);
            }
        }
    }
    return static_cast<float>(sum);
}

void run(const Params& params, gpulab::Case& test) {
    const std::uint64_t image = pixels(params) * sizeof(float);
    const std::uint64_t seed = test.seed();
    const std::uint64_t width = 2 * params.radius + 1;
    const auto weights =
        gpulab::tabulate<float>(width * width, [&](std::uint64_t i) { return weight(seed, i); });
    const auto filter = test.input("filter", weights);
    const auto in =
        test.input<float>("in", pixels(params), [&](std::uint64_t i) { return pixel(seed, i); });
    const auto out = test.output<float>("out", {static_cast<std::uint64_t>(params.rows),
                                                static_cast<std::uint64_t>(params.columns)});
    const Problem problem{params.rows, params.columns, params.radius, filter, in, out};
    test.run_and_time(problem, [&](gpulab::Checks& checks) {
        checks.equal(out, [&](std::uint64_t i) {
            return filtered(params, seed, weights, static_cast<std::int64_t>(i));
        });
    });

    test.value("top_left", out.at(0), 0);
    test.traffic(image, image);
}

// A tile of 8 x 8 with a halo of 7 loads 7.6 pixels for each of its own. With no tile, a radius of
// 2 already takes 25. A smaller filter or an image that is mostly edges says little.
double most_loads(const Params& p) {
    const bool is_telling = p.radius >= 2 && std::min(p.rows, p.columns) >= 32;
    return is_telling ? 8 * static_cast<double>(pixels(p)) : gpulab::no_limit;
}

void add_exercise(gpulab::Exercise& exercise) {
    exercise
        .edge_cases({"rows", "columns", "radius"}, {{1, 1, 0},
                                                    {1, 1, 7},
                                                    {2, 3, 1},
                                                    {32, 32, 1},
                                                    {1, 70, 2},
                                                    {70, 1, 2},
                                                    {33, 35, 7},
                                                    {67, 45, 3}})
        .at_most(
            Count::busiest_thread_accesses,
            [](const Params& p) { return 256 * (2 * p.radius + 1) * (2 * p.radius + 1) + 1024; },
            "One thread does much of the work. Give each block one tile of the image, and each of "
            "its threads one pixel, or a few.")
        .at_most(Count::global_loads, most_loads,
                 "Neighbouring threads load the same values again and again. Copy the block's tile "
                 "and its halo into shared memory once, and keep the filter in constant memory.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Filters an image: constant memory, and tiles with a halo", run);
    lab.param("rows", &Params::rows, "rows of the image").fallback(128).range(1, longest_side);
    lab.param("columns", &Params::columns, "columns of the image")
        .fallback(128)
        .range(1, longest_side);
    lab.param("radius", &Params::radius, "the filter is 2 * radius + 1 pixels wide")
        .fallback(2)
        .range(0, largest_radius);
    lab.needs(Capability::memory, [](const Params& p) { return 2 * pixels(p) * sizeof(float); });

    lab.variant("naive", "a thread for each pixel, and everything from global memory");
    lab.variant("constant_filter", "the filter in constant memory");
    lab.variant("tiled", "a tile and its halo in shared memory");
    lab.variant("register_tiled", "a column of 16 pixels in each thread's registers");

    lab.value("top_left", "out[0][0]");

    add_exercise(lab.exercise("tiled"));
    return lab.finish();
}
