// The timelines of the streams lab.
#include "support/gpulab.h"

using namespace gpulab::test;

TEST_CASE("the profile of streams counts the copies that overlap, and estimates a timeline") {
    const Run run = run_session("runs: [{lab: streams, params: {n: 4096, chunks: 4}}]", "emulator",
                                {"--profile"});
    check_passed(run, 4);
    // How many spans start before the one before them has ended.
    const auto overlaps = [&](const std::string& variant) {
        const Json& spans = run["streams/" + variant + "[chunks=4,n=4096]"].at("timeline");
        int count = 0;
        for (std::size_t i = 1; i < spans.size(); ++i) {
            count += spans[i].at("start") < spans[i - 1].at("end") ? 1 : 0;
        }
        return count;
    };
    CHECK(overlaps("pageable") == 0);
    CHECK(overlaps("pinned") == 0);
    CHECK(overlaps("overlapped") == 3);
    CHECK_FALSE(run["streams/pinned[chunks=4,n=4096]"].at("counts").contains("overlapping_copies"));
    CHECK(run["streams/overlapped[chunks=4,n=4096]"].at("counts").at("overlapping_copies") == 6);
}

GPU_TEST_CASE("a timed run of streams records each step of each chunk, in order") {
    SKIP_WITHOUT_GPU();
    const Run run = run_cases({"--lab", "streams", "--variant", "overlapped", "--set", "n=2^22",
                               "--set", "chunks=4", "--device", "cuda"});
    check_passed(run, 1);
    const Json& rows = run.cases.at(0).at("plots").at(0).at("series");
    for (std::size_t step = 1; step < 3; ++step) {
        REQUIRE(rows.at(step).at("points").size() == 4);
        for (std::size_t chunk = 0; chunk < 4; ++chunk) {
            CHECK(rows.at(step).at("points").at(chunk).at(1) >
                  rows.at(step - 1).at("points").at(chunk).at(1));
        }
    }
}
