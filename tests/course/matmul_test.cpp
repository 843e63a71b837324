// The matmul lab: the accuracy of its variants, and how it checks and explains a wrong product.
#include "reference.h"
#include "student/desk.h"

#include <bit>

using namespace gpulab::test;

namespace {

void check_split_is_as_accurate(const std::string& sizes, const std::string& other,
                                const std::string& device) {
    const Run run =
        run_session("runs: [{lab: matmul, variants: [split_precision, " + other + "], params: {" +
                        sizes + ", input: [mixed, positive, scaled]}}]",
                    device);
    check_passed(run, 6);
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
    check_split_is_as_accurate("m: 40, n: 50, k: 300", "pipelined", "emulator");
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

TEST_CASE("matmul's split_precision loses no accuracy to a long k if C is small") {
    const Run run = run_session("runs: [{lab: matmul, variants: [split_precision], params: "
                                "{m: [1, 16], n: 16, k: 4096, input: positive}}]");
    check_passed(run, 2);
    for (const Json& result : run.cases) {
        CHECK(result.at("metrics").at("error") < 0x1p-24);
    }
}

TEST_CASE("a tiled matmul without its second barrier is told to add one") {
    const Desk desk;
    const std::string tiled =
        read_file(tree_root() / "libexec/gpulab/tests/variants/matmul/tiled.cu");
    desk.write("tiled.cu", edited(tiled, "__syncthreads(); // no thread", "//"));
    const Outcome outcome =
        desk.check({"matmul/tiled", "tiled.cu", "--set", "m=32", "--set", "n=32"});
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
