// The timelines of the streams lab.
#include "support/gpulab.h"

using namespace gpulab::test;

TEST_CASE("the profile of streams counts the copies that overlap, and sketches a timeline") {
    const Run run = run_session("runs: [{lab: streams, params: {n: 4096, chunks: 4}}]", "emulator",
                                {"--profile"});
    check_passed(run, 4);
    // Each span as its kind and its start, in steps of one chunk.
    const auto starts = [&](const std::string& variant) {
        std::string text;
        for (const Json& span : run["streams/" + variant + "[chunks=4,n=4096]"].at("timeline")) {
            text += span.at("kind").get<std::string>() + ' ' +
                    std::to_string(span.at("start").get<int>() / 4096) + ' ';
        }
        return text;
    };
    CHECK(starts("pageable") == "to_device 0 kernel 4 to_host 8 ");
    CHECK(starts("pinned") == starts("pageable"));
    CHECK(starts("overlapped") == "to_device 0 kernel 1 to_host 2 to_device 1 kernel 2 to_host 3 "
                                  "to_device 2 kernel 3 to_host 4 to_device 3 kernel 4 to_host 5 ");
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
