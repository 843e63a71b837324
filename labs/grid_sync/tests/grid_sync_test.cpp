#include "support/gpulab.h"

using namespace gpulab::test;

namespace {

Run run_cooperative(const std::string& params, const std::string& device) {
    return run_session(
        "runs: [{lab: grid_sync, variants: [cooperative], params: {" + params + "}}]", device);
}

void check_largest_grid(const std::string& device, int rounds) {
    const Run probe = run_cooperative("n: 1", device);
    check_passed(probe, 1);
    const int resident = probe.cases.at(0).at("metrics").at("resident_blocks");

    const std::string work = "rounds: " + std::to_string(rounds) +
                             ", n: " + std::to_string(resident * 256 + 7) + ", blocks: ";
    check_passed(run_cooperative(work + std::to_string(resident), device), 1);

    const Json too_many = run_cooperative(work + std::to_string(resident + 1), device).cases.at(0);
    CHECK(too_many.at("status") == "skipped");
    CHECK(too_many.at("reason").get<std::string>() ==
          has("needs " + std::to_string(resident + 1) + " blocks"));
    CHECK(too_many.at("reason").get<std::string>() == has("holds " + std::to_string(resident)));
}

constexpr std::string_view edge_sizes = "runs: [{lab: grid_sync, params: {n: [1, 2, 33, 46342], "
                                        "rounds: [1, 2, 5], block: [48, 1024]}}]";

} // namespace

TEST_CASE("the variants pass at edge sizes, for odd and even rounds") {
    check_passed(run_session(edge_sizes), 72);
}

TEST_CASE("the largest resident grid passes, and one block more skips") {
    check_largest_grid("emulator", 10);
}

TEST_CASE("relaunch takes a grid that could never be resident") {
    const Run run = run_session("runs: [{lab: grid_sync, params: {rounds: 2, blocks: 2000}}]");
    check_passed(run, 2);
    CHECK(run["grid_sync/relaunch[blocks=2000,rounds=2]"].at("status") == "passed");
}

GPU_TEST_CASE("the variants pass at edge sizes on the GPU") {
    SKIP_WITHOUT_GPU();
    check_passed(run_session(edge_sizes, "cuda"), 72);
}

GPU_TEST_CASE("10000 rounds pass at the largest resident grid, and one block more skips") {
    SKIP_WITHOUT_GPU();
    check_largest_grid("cuda", 10'000);
}
