// The matmul lab: the accuracy of its variants, and how it checks and explains a wrong product.
#include "hard_products/inputs.h"
#include "reference.h"
#include "student/workspace.h"

#include <bit>

using namespace gpulab::test;

namespace {

void check_split_is_as_accurate(const std::string& sizes, const std::string& other,
                                const std::string& device) {
    const Run run =
        run_session("runs: [{lab: matmul, variants: [split_precision, " + other + "], params: {" +
                        sizes + ", input: [mixed, positive, scaled, uneven]}}]",
                    device);
    check_passed(run, 8);
    std::map<std::string, std::map<std::string, double>> errors;
    for (const Json& result : run.cases) {
        errors[result.at("params").at("input")][result.at("variant")] =
            result.at("metrics").at("error");
    }
    for (const auto& input : errors) {
        INFO(input.first);
        // Rounding the exact product to floats is already off by more than this.
        CHECK(input.second.at("split_precision") > 1e-8);
        CHECK(input.second.at("split_precision") <= 2 * input.second.at(other));
    }
}

// The metrics of the lab hard_products, by input and then by variant. Without a list, on all
// inputs.
std::map<std::string, Json> run_hard_products(const std::string& sizes, const std::string& device,
                                              std::string inputs = {}) {
    if (inputs.empty()) {
        for (const hard_products::Input& input : hard_products::inputs) {
            inputs += std::string(input.name) + ",";
        }
    }
    const Run run = run_session(
        "runs: [{lab: hard_products, params: {" + sizes + ", input: [" + inputs + "]}}]", device,
        {"--plugin-path", tree_root() / "libexec/gpulab/tests/course_plugins"});
    std::map<std::string, Json> metrics;
    for (const Json& result : run.cases) {
        metrics[result.at("params").at("input")][result.at("variant")] = result.at("metrics");
    }
    REQUIRE(!metrics.empty());
    check_passed(run, metrics.size() * (device == "cuda" ? 3 : 2));
    return metrics;
}

void check_worst_items_against_cublas(const std::string& sizes, const std::string& inputs = {}) {
    for (const auto& input : run_hard_products(sizes, "cuda", inputs)) {
        INFO(sizes, ", ", input.first);
        CHECK(input.second.at("split_precision").at("error").get<double>() <=
              2 * input.second.at("cublas").at("error").get<double>());
    }
}

// Doubles give the nearest float, and halves seldom do. So this tells them apart with no timing.
void check_doubles_are_used_only_where_needed(const std::string& sizes, const std::string& device,
                                              double share_of_one_band) {
    for (const auto& input : run_hard_products(
             sizes, device, "mixed, positive, normal, one_tiny, imbalanced, one_huge")) {
        INFO(input.first);
        const double share = input.second.at("split_precision").at("nearest_share");
        const double in_doubles = input.first == "one_huge" ? share_of_one_band : 0;
        CHECK(share >= in_doubles);
        CHECK((share - in_doubles) / (1 - in_doubles) < 0.7);
    }
}

// The reasons for which a C in host memory is refused.
std::string product_failures(const matmul::Reference& reference, std::vector<float> c,
                             double* error = nullptr) {
    static constexpr gpulab_variant_services on_the_host{
        .copy = [](void* to, const void* from, std::uint64_t bytes) -> gpulab_status {
            std::memcpy(to, from, bytes);
            return GPULAB_OK;
        }};
    gpulab::detail::services = &on_the_host;
    gpulab::Checks checks;
    const double found = reference.check({"C", c.data(), c.size()}, checks);
    if (error != nullptr) {
        *error = found;
    }
    return checks.failures().empty() ? "" : checks.failures().front();
}

} // namespace

TEST_CASE("matmul's split_precision is as accurate as floats") {
    check_split_is_as_accurate("m: 128, n: 130, k: 150", "pipelined", "emulator");
}

GPU_TEST_CASE("matmul's split_precision has at most twice the error of cuBLAS") {
    SKIP_WITHOUT_GPU();
    // cuBLAS is more accurate where C is small or k is long, because it then cuts k into slices.
    for (const char* sizes :
         {"m: 2048, n: 2048, k: 4096", "m: 64, n: 64, k: 100000", "m: 1500, n: 1500, k: 30000",
          "m: 1, n: 1000, k: 4096", "m: 40, n: 50, k: 100"}) {
        INFO(sizes);
        check_split_is_as_accurate(sizes, "cublas", "cuda");
    }
}

TEST_CASE("matmul's split_precision has at most twice the error of floats in its worst item") {
    for (const char* sizes :
         {"m: 250, n: 128, k: 131", "m: 7, n: 66, k: 1", "m: 9, n: 6, k: 700"}) {
        for (const auto& input : run_hard_products(sizes, "emulator")) {
            INFO(sizes, ", ", input.first);
            for (const char* variant : {"split_precision", "before_hopper"}) {
                const Json& split = input.second.at(variant);
                CHECK(split.at("error").get<double>() <=
                      2 * split.at("floats_error").get<double>());
            }
        }
    }
}

GPU_TEST_CASE("matmul's split_precision has at most twice the error of cuBLAS in its worst item") {
    SKIP_WITHOUT_GPU();
    for (const char* sizes :
         {"m: 1100, n: 1030, k: 128", "m: 1024, n: 1024, k: 1024", "m: 530, n: 531, k: 5000",
          "m: 70, n: 33, k: 1", "m: 9, n: 64, k: 100000"}) {
        check_worst_items_against_cublas(sizes);
    }
    // Here a second launch adds to C, and a GPU's atomicAdd makes zeros of subnormal floats.
    check_worst_items_against_cublas("m: 1450, n: 1450, k: 4100", "one_row_underflows");
}

TEST_CASE("matmul's split_precision uses doubles only where halves would not do") {
    check_doubles_are_used_only_where_needed("m: 256, n: 128, k: 160", "emulator", 0.5);
}

GPU_TEST_CASE("matmul's split_precision uses doubles on a GPU only where halves would not do") {
    SKIP_WITHOUT_GPU();
    check_doubles_are_used_only_where_needed("m: 1024, n: 1024, k: 1024", "cuda", 0.125);
}

TEST_CASE("matmul's check refuses a product that loses the tiny items of an uneven input") {
    // The larger size is checked in groups, where each tiny item of C has a large neighbour.
    for (const std::uint64_t n : {2, 8200}) {
        const matmul::Reference reference({2, n, 4096, matmul::Input::uneven, 7});
        auto c = gpulab::tabulate<float>(
            2 * n, [&](std::uint64_t i) { return reference.exact(i / n, i % n); }, 1024);
        CHECK(product_failures(reference, c).empty());
        CHECK(std::abs(c[1]) < 1e-9);
        c[1] *= 1.01F;
        CHECK(product_failures(reference, c) == has("[1] is "));
    }
}

TEST_CASE("matmul's split_precision loses no accuracy to a long k if C is small") {
    const Run run = run_session("runs: [{lab: matmul, variants: [split_precision], params: "
                                "{m: [1, 16], n: 16, k: 4096, input: positive}}]");
    check_passed(run, 2);
    for (const Json& result : run.cases) {
        CHECK(result.at("metrics").at("error") < 0x1p-24);
    }
}

TEST_CASE("a tiled matmul without its second barrier is told to add one") {
    const Workspace workspace;
    const std::string tiled =
        read_file(tree_root() / "libexec/gpulab/tests/variants/matmul/tiled.cu");
    workspace.write("tiled.cu", edited(tiled, "__syncthreads(); // no thread", "//"));
    const Outcome outcome =
        workspace.check({"matmul/tiled", "tiled.cu", "--set", "m=32", "--set", "n=32"});
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.out == has("In a loop, the next round counts too"));
    CHECK(outcome.out.find("atomicAdd") == std::string::npos);
}

TEST_CASE("matmul's check of groups finds one wrong item, and estimates the error") {
    constexpr std::uint64_t n = 8200;
    const matmul::Reference reference({2, n, 4096, matmul::Input::scaled, 7});
    const auto right = gpulab::tabulate<float>(
        2 * n, [&](std::uint64_t i) { return reference.exact(i / n, i % n); }, 1024);
    CHECK(product_failures(reference, right).empty());

    const auto with = [&](std::uint64_t index, float item) {
        std::vector<float> c = right;
        c[index] = item;
        return product_failures(reference, c);
    };
    // This item has the smallest scale, and is in a group with the largest.
    const auto slightly_off =
        static_cast<float>(right[0] + 4 * reference.tolerance(0, 0, right[0]));
    CHECK(with(0, slightly_off) == has("C[0][0] is "));
    CHECK(with(n + 4, INFINITY) == has("C[1][4] is inf"));
    CHECK(with(n + 4, 0) == has("(1 of 5468 groups of 3 items differ)"));
    CHECK(with(2 * n - 1, std::bit_cast<float>(gpulab::poison_word)) ==
          has("C[1][8199] was never written"));

    std::vector<float> too_large = right;
    for (float& item : too_large) {
        item *= 1 + 0x1p-18F;
    }
    double error = 0;
    CHECK(product_failures(reference, too_large, &error).empty());
    CHECK(error / 0x1p-18 == doctest::Approx(1).epsilon(0.03));
}
