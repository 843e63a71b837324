#include "support/gpulab.h"

#include <algorithm>
#include <array>

using namespace gpulab::test;

namespace {

const std::filesystem::path experiments = "share/gpulab/configs/experiments";

// Puts each lane in its bank, with no formula.
int fullest_bank(const Json& result) {
    const int m = result["params"]["m"];
    const int apart = result["variant"] == "chunked" ? result["params"]["chunk"].get<int>() * m : m;
    std::array<int, 32> banks{};
    for (int lane = 0; lane < 32; ++lane) {
        ++banks.at(lane * apart % 32);
    }
    return std::ranges::max(banks);
}

// Cycles on one multiprocessor do not depend on the clock or the host, so this is no timed test.
void check_cycles_follow_banks(const std::vector<Json>& cases) {
    REQUIRE(cases.size() >= 64);
    for (const Json& result : cases) {
        CAPTURE(result["id"]);
        const double ratio =
            result["metrics"]["cycles_per_access"].get<double>() / fullest_bank(result);
        CHECK(ratio > 0.9);
        CHECK(ratio < 1.1);
    }
}

} // namespace

TEST_CASE("both variants mark the right words, and predict the fullest bank") {
    const Run run = run_session(
        "runs: [{lab: bank_conflicts, params: {chunk: [1, 2, 7, 24, 32, 65], m: [1, 2, 3, 12]}}]");
    check_passed(run, 48);
    for (const Json& result : run.cases) {
        CAPTURE(result["id"]);
        CHECK(result["values"]["predicted_ways"] == fullest_bank(result));
        CHECK(!result["metrics"].contains("cycles_per_access"));
    }
}

TEST_CASE("the emulator's wavefronts are the predicted ways for chunk = 1 to 64") {
    const Run run = run_cases({"--lab", "bank_conflicts", "--variant", "chunked", "--set",
                               "chunk={from: 1, to: 64, step: 1}", "--profile"});
    check_passed(run, 64);
    for (const Json& result : run.cases) {
        CAPTURE(result["id"]);
        CHECK(result["counts"]["shared_atomic_wavefronts"] ==
              result["counts"]["shared_atomic_requests"].get<int>() *
                  result["values"]["predicted_ways"].get<int>());
    }
    CHECK(run.out == has("updates shared memory in 16 wavefronts a request where 1 would do"));
}

TEST_CASE("more words than shared memory holds is a skip") {
    const Run run = run_session("runs: [{lab: bank_conflicts, variants: [chunked], "
                                "params: {chunk: [128, 129], m: 3}}]",
                                "emulator", {"--assume", "shared_memory_per_block=48KiB"});
    CHECK(run["bank_conflicts/chunked[chunk=128,m=3]"]["status"] == "passed");
    CHECK(run["bank_conflicts/chunked[chunk=129,m=3]"]["reason"].get<std::string>() ==
          has("32 * chunk * m words"));
}

GPU_TEST_CASE("the cycles follow the banks for chunk = 1 to 64") {
    SKIP_WITHOUT_GPU();
    const auto session = tree_root() / experiments / "bank-conflicts.yaml";
    const Run run = run_cases({session, "--device", "cuda", "--no-timing"});
    check_passed(run, run.cases.size());
    check_cycles_follow_banks(run.cases);
}
