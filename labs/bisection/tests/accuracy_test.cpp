// The variants against known spectra, reference files and matrices made to be hard.
#include "matrix_file.h"
#include "spectra.h"

#include <gpulab/random.h>

#include <numbers>

using namespace bisection;
using namespace bisection::test;

namespace {

void check_known_spectra(const std::string& device, std::uint64_t n) {
    const Run run = run_session(
        session(ours, text("params: {n: ", n, ", matrix: [toeplitz, clement]}")), device);
    check_passed(run, 4);
    for (const Json& result : run.cases) {
        const bool toeplitz = result["params"]["matrix"] == "toeplitz";
        std::vector<double> exact;
        for (std::uint64_t k = 1; k <= n; ++k) {
            const long double angle = std::numbers::pi_v<long double> * k / (n + 1);
            exact.push_back(
                static_cast<double>(toeplitz ? 2 - 2 * std::cos(angle) : 2.0L * k - n - 1));
        }
        const Matrix matrix = make_matrix(toeplitz ? Family::toeplitz : Family::clement, n, 0);
        CHECK(error_in_eps(eigenvalues_of(run, result), exact, matrix) <= 8);
    }
}

void check_references(const std::string& device, std::uint64_t largest_order, std::size_t files) {
    std::string list;
    for (const auto& entry : std::filesystem::directory_iterator(test_data() / "tridiagonal")) {
        if (entry.path().extension() == ".dat" &&
            std::stoull(read_file(entry.path())) <= largest_order) {
            list += Json(entry.path().string()).dump() + ", ";
        }
    }
    const Run run = run_session(session(ours, "params: {file: [" + list + "]}"), device);
    check_passed(run, 2 * files);
    double worst = 0;
    for (const Json& result : run.cases) {
        INFO(result["id"].get<std::string>());
        std::filesystem::path file = result["params"]["file"].get<std::string>();
        const Matrix matrix =
            read_matrix(file, gpulab::Presence::detect, [](std::uint64_t) {}).matrix;
        const std::vector<double> reference = numbers_in(read_file(file.replace_extension(".ref")));
        const double error = error_in_eps(eigenvalues_of(run, result), reference, matrix);
        CHECK(error <= 8);
        worst = std::max(worst, error);
    }
    MESSAGE("the largest error is ", worst, " eps * norm");
}

// Entries from a small set, so that they repeat, cancel, vanish and differ hugely in size.
Matrix hard_matrix(std::uint64_t seed, std::uint64_t largest_order, int largest_exponent) {
    std::uint64_t draws = 0;
    const auto below = [&](std::uint64_t limit) {
        return static_cast<int>(gpulab::random_bits(seed, draws++) % limit);
    };
    const double scale = std::pow(10.0, (below(3) - 1) * largest_exponent);
    const int grading = below(3) == 0 ? below(8) : 0;
    const auto entry = [&](const std::vector<double>& choices, int row) {
        return std::scalbn(choices[below(choices.size())] * scale, -grading * row);
    };
    const std::vector<std::vector<double>> sets{
        {0},           {1}, {-1, 0, 1}, {1e-9}, {0, 1e-17}, {1, 1e-8, 1e-16, 0}, {0.3, -0.7, 1e-30},
        {1, 1 + 1e-15}};
    const std::vector<double>& diagonal = sets[below(sets.size())];
    const std::vector<double>& off_diagonal = sets[below(sets.size())];

    // The first row sets the norm.
    Matrix matrix{{scale}, {0}};
    for (int row = below(largest_order); row > 0; --row) {
        const auto depth = static_cast<int>(matrix.order());
        matrix.e.back() = entry(off_diagonal, depth);
        matrix.d.push_back(entry(diagonal, depth));
        matrix.e.push_back(0);
    }
    return matrix;
}

void check_hard_matrices(const std::string& device, std::uint64_t count,
                         std::uint64_t largest_order) {
    for (const auto& [precision, exponent] : {std::pair{"f64", 300}, {"f32", 30}}) {
        const TempDir folder;
        for (std::uint64_t seed = 0; seed < count; ++seed) {
            folder.write(text(seed, ".dat"), as_file(hard_matrix(seed, largest_order, exponent)));
        }
        const std::string params = text("params: {precision: ", precision, ", file: '",
                                        folder.path().string(), "/*.dat'}");
        check_passed(run_session(session(ours, params), device), 2 * count);
    }
}

} // namespace

TEST_CASE("Toeplitz and Clement matrices have their known spectra") {
    check_known_spectra("emulator", 101);
}

TEST_CASE("the STCollection matrices up to order 300 match their references") {
    SKIP_WITHOUT_DATA();
    check_references("emulator", 300, 17);
}

TEST_CASE("clusters, zeros, grading and extreme scales keep the accuracy") {
    check_hard_matrices("emulator", 60, 70);
}

GPU_TEST_CASE("Toeplitz and Clement matrices have their known spectra on the GPU") {
    SKIP_WITHOUT_GPU();
    check_known_spectra("cuda", 3001);
}

GPU_TEST_CASE("all STCollection matrices match their references") {
    SKIP_WITHOUT_GPU();
    SKIP_WITHOUT_DATA();
    check_references("cuda", max_order, 31);
}

GPU_TEST_CASE("clusters, zeros, grading and extreme scales keep the accuracy on the GPU") {
    SKIP_WITHOUT_GPU();
    check_hard_matrices("cuda", 150, 1200);
}
