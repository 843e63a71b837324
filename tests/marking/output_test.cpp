// How a program's output is compared.
#include "mark/text/same_output.h"

#include <doctest/doctest.h>

using namespace std::string_view_literals;

TEST_CASE("output is the same but for spacing, ignored lines and the tolerance") {
    using gpulab::host::OutputRules;
    const OutputRules near{.absolute = 0.01, .relative = 1e-4, .ignored = {"took *"}};
    const auto is_same = [](std::string_view found, std::string_view expected,
                            const OutputRules& rules = {}) {
        return !gpulab::host::output_difference(found, expected, rules);
    };
    CHECK(is_same("x = 1.50, y=-2e3\n\n", "\xEF\xBB\xBFx=1.5,y = -2000\r\n"));
    CHECK(is_same("7", "\xFF\xFE"
                       "7\0\r\0\n\0"sv));
    CHECK(is_same("Took 3 ms\n1.01 10001 0", "1 10000 -0.005\ntook 9 ms", near));
    CHECK(is_same("1", "took 9 ms\r1\r", near));
    for (const auto& [found, expected] : {std::pair("1.02", "1"),
                                          {"10002", "10000"},
                                          {"nan", "1"},
                                          {"inf", "1e999"},
                                          {"1 2", "12"},
                                          {"1", "1 2"},
                                          {"1 2", "1"},
                                          {"", "0"},
                                          {"-1", "1"},
                                          {"PASS", "FAIL"}}) {
        CAPTURE(found);
        CHECK_FALSE(is_same(found, expected, near));
    }
    CHECK_FALSE(is_same("18446744073709551615", "18446744073709551614"));
    CHECK(is_same("P5\0 1"sv, "P5\0 1"sv));
    CHECK_FALSE(is_same("P5 1\n\0 1"sv, "P5 1\n\0  1"sv));
}
