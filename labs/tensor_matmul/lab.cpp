#include "problem.h"

#include <gpulab/lab.h>

namespace {

using gpulab::Count;

struct Params {
    std::uint64_t m;
    std::uint64_t n;
    std::uint64_t k;

    double multiply_adds() const { return static_cast<double>(m * n * k); }
};

constexpr unsigned strip = 64; // columns that the reference works out together

// The rows of a very large A repeat, so that checking every item of C still takes only seconds. The
// period is odd, so a misplaced tile cannot pass.
std::uint64_t distinct_rows(const Params& p) {
    constexpr std::uint64_t budget = std::uint64_t{1} << 34;
    return std::min(p.m, std::max<std::uint64_t>(budget / ((p.n + strip) * p.k), 127) | 1);
}

std::vector<float> product(const Params& p, const gpulab::InputBuffer<bf16>& a,
                           const gpulab::InputBuffer<bf16>& b) {
    const std::uint64_t rows = distinct_rows(p);
    const auto left = gpulab::tabulate<float>(rows * p.k, [&](std::uint64_t i) { return a[i]; });
    std::vector<float> c(rows * p.n);
    gpulab::parallel_for(p.n, strip, [&](std::uint64_t begin, std::uint64_t end) {
        std::vector<std::array<float, strip>> right(p.k);
        for (std::uint64_t first = begin; first < end; first += strip) {
            const std::uint64_t width = std::min<std::uint64_t>(strip, end - first);
            for (std::uint64_t i = 0; i < p.k * width; ++i) {
                right[i / width][i % width] = b[i / width * p.n + first + i % width];
            }
            for (std::uint64_t row = 0; row < rows; ++row) {
                double sums[strip] = {};
                for (std::uint64_t d = 0; d < p.k; ++d) {
                    for (unsigned j = 0; j < strip; ++j) {
                        sums[j] += left[row * p.k + d] * right[d][j]; // two bf16 multiply exactly
                    }
                }
                std::copy_n(sums, width, &c[row * p.n + first]);
            }
        }
    });
    return c;
}

// Rounding to bf16 is off by up to 2^-8. The sums grow as sqrt(k), and so do their roundings when
// these go both ways. Tensor cores cut digits off instead, and those errors add up.
gpulab::Tolerance tolerance(const Params& p) {
    const auto k = static_cast<double>(p.k);
    return {.absolute = k * (1 + std::sqrt(k) / 16) * 0x1p-22, .relative = 0x1p-8};
}

// warpgroups copies a matrix whose rows are not aligned.
std::uint64_t device_bytes(const Params& p, const std::string& variant) {
    const auto bytes = [&](std::uint64_t rows, std::uint64_t columns) {
        const bool is_copied = variant == "warpgroups" && columns % 8 != 0;
        return rows * (is_copied ? 2 * columns + 63 : columns) * sizeof(bf16);
    };
    return bytes(p.m, p.k) + bytes(p.k, p.n) + bytes(p.m, p.n);
}

void run(const Params& p, gpulab::Case& test) {
    const std::uint64_t rows = distinct_rows(p);
    test.reserve(0, rows * (p.k + p.n) * sizeof(float));
    const auto a =
        test.input<bf16>("A", p.m * p.k, [&, make = test.uniform(-1, 1)](std::uint64_t i) {
            return make(i % (rows * p.k));
        });
    const auto b = test.input<bf16>("B", p.k * p.n, test.uniform(-1, 1));
    const auto c = test.output<bf16>("C", {p.m, p.n});
    const Problem problem{static_cast<unsigned>(p.m),
                          static_cast<unsigned>(p.n),
                          static_cast<unsigned>(p.k),
                          a,
                          b,
                          c};
    const std::optional<double> ms = test.run_and_time(problem, [&](gpulab::Checks& checks) {
        const std::vector<float>& right = test.reuse([&] { return product(p, a, b); });
        checks.near(c, [&](std::uint64_t i) { return right[i % right.size()]; }, tolerance(p));
    });

    const float top_left = c.at(0);
    test.value("top_left", top_left, 3 * tolerance(p).around(top_left));
    if (ms) {
        test.metric("tflop_per_s", 2 * p.multiply_adds() / *ms / 1e9);
    }
}

// A matrix with a short side is mostly edges, and says little.
double if_large(const Params& p, double bound) {
    return std::min(p.m, p.n) >= 128 && p.k >= 64 ? bound : gpulab::no_limit;
}

gpulab::Exercise& add_exercise(gpulab::Lab<Params>& lab, const std::string& name) {
    return lab.exercise(name)
        .edge_cases(
            {"m", "n", "k"},
            {{1, 1, 1}, {2, 3, 4}, {16, 16, 16}, {17, 33, 65}, {129, 131, 17}, {130, 136, 168}})
        .at_most(
            Count::busiest_thread_accesses, [](const Params& p) { return 128 * p.k + 16384; },
            "One thread does much of the work. Give each block a tile of C, and each warp a part "
            "of that.")
        // Half, so that the edges may be done in another way.
        .at_least(
            Count::tensor_multiply_adds,
            [](const Params& p) { return if_large(p, p.multiply_adds() / 2); },
            "The products are not made on the tensor cores. Load fragments of the tiles, and "
            "multiply them with wmma::mma_sync.");
}

} // namespace

gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("Multiplies matrices of bf16 on the tensor cores, from WMMA to wgmma", run);
    lab.param("m", &Params::m, "rows of A and of C").fallback(128).range(1, 1'000'000);
    lab.param("n", &Params::n, "columns of B and of C").fallback(256).range(1, 1'000'000);
    lab.param("k", &Params::k, "columns of A, and rows of B").fallback(128).range(1, 1'000'000);
    lab.needs(Capability::memory, device_bytes);

    const auto add = [&](const char* name, const char* summary) -> Variant& {
        return lab.variant(name, summary)
            .needs(Capability::compute_capability, 8.0, "for tensor cores with bf16");
    };
    add("wmma", "fragments of 16 x 16, from tiles in shared memory");
    add("mma", "ldmatrix and mma, on larger tiles with no bank conflict");
    add("async_copies", "the next tiles arrive while these are multiplied");
    lab.variant("warpgroups", "the TMA copies, and wgmma multiplies from shared memory")
        .needs(Capability::compute_capability, 9.0, "for wgmma and the TMA");
    add("cublas", "cublasGemmEx, with sums in float").gpu_peer("cuBLAS");

    lab.value("top_left", "C[0][0]");

    add_exercise(lab, "wmma");
    add_exercise(lab, "async_copies")
        // Half the bytes of A and B, if their rows are aligned for it.
        .at_least(
            Count::async_copy_bytes,
            [](const Params& p) {
                return p.n % 8 == 0 && p.k % 8 == 0
                           ? if_large(p, static_cast<double>((p.m + p.n) * p.k))
                           : no_limit;
            },
            "The tiles pass through registers, and the threads wait for them. Copy them with "
            "__pipeline_memcpy_async, 16 bytes at a time, into a stage that is not in use.");
    return lab.finish();
}
