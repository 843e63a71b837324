#include "common/errors.h"
#include "gate/gate.h"
#include "model/expect.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace gpulab::host;

namespace {

const Capabilities card{"cuda", 7 + 5 / 10.0, true, 1024, 48 << 10, 16ULL << 30, 40};

std::string skip_reason(const Need& need, const Capabilities& device = card) {
    return unmet(std::vector{need}, device, "cuda:0").value_or("met");
}

} // namespace

TEST_CASE("a device meets needs up to exactly what it has") {
    for (const auto& capability : list_capabilities(card)) {
        CHECK(skip_reason(parse_need(capability.first, to_text(capability.second))) == "met");
    }
    CHECK(skip_reason(parse_need("cooperative_launch", "false"), {}) == "met");
}

TEST_CASE("a skip names what was needed and what was found") {
    CHECK(skip_reason(parse_need("compute_capability", "8")) ==
          "needs compute capability 8.0, but cuda:0 has 7.5");
    CHECK(skip_reason(parse_need("max_threads_per_block", "1025")) ==
          "needs 1025 threads per block, but cuda:0 has 1024");
    CHECK(skip_reason({"memory", std::uint64_t{24} << 30, "for three vectors"}) ==
          "needs 24 GiB of memory (for three vectors), but cuda:0 has 16 GiB");
    CHECK(skip_reason(parse_need("shared_memory_per_block", "49153")) ==
          "needs 49153 bytes of shared memory per block, but cuda:0 has 49152 bytes");
    CHECK(skip_reason({"memory", 1e20}) ==
          "needs 1e+20 bytes of memory, but cuda:0 has 17179869184 bytes");
    CHECK(skip_reason(parse_need("Kind", "CUDA"), {"emulator"}) ==
          "needs a CUDA GPU, but this is the emulator");
    CHECK(skip_reason({"clusters", true}) ==
          "needs 'clusters', which this version of gpulab does not know");
}

TEST_CASE("an assumption takes away, and never adds") {
    const Capabilities less =
        assume(card, std::vector{parse_need("cooperative_launch", "false"),
                                 parse_need("memory", "1GiB"), parse_need("multiprocessors", "999"),
                                 parse_need("compute_capability", "9.0")});
    CHECK(skip_reason({"cooperative_launch", true}, less) ==
          "needs cooperative launch, which cuda:0 does not support");
    CHECK(less.memory == 1ULL << 30);
    CHECK(less.multiprocessors == 40);
    CHECK(less.compute_capability == 7.5);
    const Capabilities emulator =
        assume({"emulator"},
               std::vector{parse_need("kind", "cuda"), parse_need("cooperative_launch", "true")});
    CHECK(emulator.kind == "emulator");
    CHECK_FALSE(emulator.cooperative_launch);
}

TEST_CASE("a need that cannot be read says why") {
    CHECK_THROWS_WITH_AS(parse_need("memroy", "1"),
                         "there is no capability 'memroy'; did you mean 'memory'?", UsageError);
    CHECK_THROWS_WITH(parse_need("compute_capability", "80"),
                      "compute_capability must be a version such as 8.0, not '80'");
    CHECK_THROWS_WITH(parse_need("kind", "gpu"), "kind must be cuda or emulator, not 'gpu'");
}

TEST_CASE("expect is exact for integers, and within the lab's tolerance for reals") {
    const Named<Scalar> values{{"sum", ~std::uint64_t{0}},
                               {"mean", 2.0},
                               {"path", std::string("small")},
                               {"even", true},
                               {"lost", std::nan("")}};
    const auto judged = [&](const std::string& name, const Scalar& expected) {
        return unexpected_values({{name, expected}}, values, {{"mean", 0.01}, {"lost", 1e300}})
            .value_or("agrees");
    };
    CHECK(judged("sum", ~std::uint64_t{0}) == "agrees");
    CHECK(judged("sum", ~std::uint64_t{1}) ==
          "sum is 18446744073709551615, but the session expects 18446744073709551614");
    CHECK(judged("mean", std::uint64_t{2}) == "agrees");
    CHECK(judged("mean", 2.005) == "agrees");
    CHECK(judged("mean", 2.02) == "mean is 2, but the session expects 2.02 within 0.01");
    CHECK(judged("path", std::string("Small")) == "agrees");
    CHECK(judged("even", std::string("yes")) == "agrees");
    CHECK(judged("even", std::string("false")) != "agrees");
    CHECK(judged("lost", 0.0) != "agrees");
    CHECK(judged("count", std::uint64_t{1}) == "count is not reported, but the session expects 1");
}
