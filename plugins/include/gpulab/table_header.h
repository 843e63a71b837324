// What the readers of tables share about the row of column titles.
#pragma once

#include <span>
#include <string>

namespace gpulab {

// Whether a file has something, such as a header: as the user says, or as the reader finds.
enum class Presence { detect, yes, no };

// Whether the fields are 0, 1, 2 and so on from `first`. pandas titles unnamed columns so, from 0.
bool counts_up(std::span<const std::string> fields, std::size_t first = 0);

// Whether the row is a header over row labels, which pandas and R leave without a title.
inline bool has_empty_corner(std::span<const std::string> fields) {
    return fields.size() > 2 && fields[0].empty();
}

inline constexpr const char* counting_row_note =
    "the first row counts up from 0, and was read as data; if it numbers the columns, as pandas "
    "does, set header: yes";

} // namespace gpulab
