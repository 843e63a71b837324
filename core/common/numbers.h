// Numbers as people type them in a session or on the command line, whatever the locale.
// Each reader takes the whole text, spaces around it apart, or gives nothing.
#pragma once

#include "common/scalar.h"

#include <chrono>
#include <optional>

namespace gpulab::host {

// Holds every integer parameter, signed or not, and the differences between them.
__extension__ using WideInt = __int128;

// Exact from -2^63 to 2^64-1: `1_000`, `0x10`, `1.5e9`, `2^64-1`, `3*2^20+1`. `010` is ten.
std::optional<WideInt> parse_integer(std::string_view text);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

// A finite number: a decimal, a power such as `2^-52`, or any spelling of an integer.
std::optional<double> parse_real(std::string_view text);

// true, yes or on; false, no or off; in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

// `500ms`, `30s`, `1.5m`, `2h`, or bare seconds; from a millisecond to a year.
std::optional<std::chrono::milliseconds> parse_duration(std::string_view text);

// `4096`, `48KiB`, `1.5 GiB`; kB, MB, GB and TB are powers of ten.
std::optional<std::uint64_t> parse_bytes(std::string_view text);

// "1,048,576".
std::string with_commas(std::uint64_t number);

// "512 B", "48 KiB", "139.8 GiB".
std::string format_bytes(std::uint64_t bytes);

// The value must lie between -2^63 and 2^64-1.
Scalar integer_scalar(WideInt value);
std::optional<WideInt> as_integer(const Scalar& value);
// An integer or a real.
std::optional<double> as_real(const Scalar& value);

} // namespace gpulab::host
