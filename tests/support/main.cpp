#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "support/skip.h"

#include <cstdlib>
#include <iostream>

namespace {

constexpr int skipped_exit_code = 77;
bool something_skipped = false;

} // namespace

void gpulab::test::report_skip(std::string_view reason, Lack lack) {
    const char* strict = std::getenv("GPULAB_TEST_STRICT");
    if (lack == Lack::software && strict != nullptr && *strict != '\0') {
        FAIL_CHECK("this test must not skip under GPULAB_TEST_STRICT: " << reason);
    }
    std::cout << "skipped: " << reason << '\n';
    something_skipped = true;
}

int main(int argc, char** argv) {
    const int failed = doctest::Context(argc, argv).run();
    return failed == 0 && something_skipped ? skipped_exit_code : failed;
}
