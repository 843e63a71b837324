#include "support/gpulab.h"

using namespace gpulab::test;

TEST_CASE("sample: lacks a program" * doctest::skip()) {
    SKIP_UNLESS(is_installed("no-such-program"), "a program is missing");
}

TEST_CASE("sample: lacks data" * doctest::skip()) {
    SKIP_WITHOUT_DATA();
}

TEST_CASE("under GPULAB_TEST_STRICT a missing program fails a test, and missing data skips it") {
    const auto exit_code = [](const std::string& sample, const std::string& strict) {
        return run_program({"env", "-u", "GPULAB_TEST_DATA", "GPULAB_TEST_STRICT=" + strict,
                            std::filesystem::canonical("/proc/self/exe"), "--no-skip",
                            "--test-case=sample: " + sample})
            .exit_code;
    };
    CHECK(exit_code("lacks a program", "") == 77);
    CHECK(exit_code("lacks a program", "1") == 1);
    CHECK(exit_code("lacks data", "1") == 77);
}
