// Counts as tables.
#pragma once

#include "model/result.h"

namespace gpulab::host {

// A row for each entry. Columns that are 0 throughout are left out.
Table counts_table(std::string heading, const Named<Counts>& rows);
Table lines_table(const std::vector<CountedLine>& lines);
std::string counts_view(const Table& table, std::string_view indent = "  ");

// What `gpulab profile` prints of a program: its launches, its copies and what may overlap.
std::string launches_view(const Profile& profile);

inline constexpr std::string_view counts_legend =
    "Where a count is above its ideal, the ideal follows in brackets.";
inline constexpr std::string_view counts_caveat =
    "The counts know nothing of caches or registers, and nvcc may join loads that the source keeps "
    "apart.";

} // namespace gpulab::host
