// A date and a time as a course site or a spreadsheet writes them, in its own language.
#pragma once

#include <string>
#include <vector>

namespace gpulab::host {

// "Oct 4, 2026 105 PM" gives "2026-10-04 13:05:00". "4-10-2026 1305" gives two times, of which the
// first has the day before the month. There are none if the text cannot be read.
std::vector<std::string> read_written_time(const std::string& written);

} // namespace gpulab::host
