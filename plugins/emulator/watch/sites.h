// The instructions that make accesses: a small number for each, and where each last went.
#pragma once

#include "access.h"

namespace gpulab::emulator {

// An area's cells, from one of them on.
struct Cells {
    Record* writes = nullptr;
    std::size_t count = 0; // the reads follow the writes by this many, and the other reads by twice
    const Record* floor = nullptr;

    Record* reads() const { return writes + count; }
    Record* other_reads() const { return writes + 2 * count; }
};

struct alignas(64) AccessSite {
    const void* code = nullptr;
    // Where the quick way is open: `starts` addresses from `start` on, which is that of a word.
    std::uintptr_t start = 0;
    std::size_t starts = 0;
    Record number = 0;
    Cells cells{};
    std::uint8_t* origins = nullptr;

    Area* area = nullptr;
    Region unchecked{}; // constants or the like
    int shift = 0;
};

inline constinit AccessSite recent_sites[1024];

inline AccessSite& recent_site(const void* code) {
    return recent_sites[reinterpret_cast<std::uintptr_t>(code) / 4 % std::size(recent_sites)];
}

// The site of this code, with nowhere to go yet if it was not recent.
AccessSite& find_site(const void* code);
// For a new launch, and whenever an area changes in a way that the quick way would miss.
void forget_recent_sites();

// Null if the program has more sites than a record can number.
const void* code_of(Record record);

} // namespace gpulab::emulator
