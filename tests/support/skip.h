// Lets a test say that it cannot run here, which CTest shows as skipped and not as passed.
#pragma once

#include <string_view>

namespace gpulab::test {

// A test that cannot work under AddressSanitizer is left out of that build:
// TEST_CASE("..." * doctest::skip(is_sanitized)).
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

// With GPULAB_TEST_STRICT set, as in CI, only a lack of hardware or of real data may skip a test.
enum class Lack { software, hardware_or_data };

void report_skip(std::string_view reason, Lack lack);

} // namespace gpulab::test

#define SKIP_FOR_LACK(lack, condition, reason)                                                     \
    if (!(condition)) {                                                                            \
        ::gpulab::test::report_skip(reason, ::gpulab::test::Lack::lack);                           \
        return;                                                                                    \
    }

#define SKIP_UNLESS(condition, reason) SKIP_FOR_LACK(software, condition, reason)
