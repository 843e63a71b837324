// The instructions that make accesses: a small number for each, and where each last went.
#pragma once

#include "access.h"

namespace gpulab::emulator {

struct AccessSite {
    const void* code = nullptr;
    std::uintptr_t start = 0;
    std::size_t starts = 0; // how many addresses from `start` on an access may have
    Area* area = nullptr;   // null for constants and the like, which are not checked
    Record number = 0;
};

inline constinit AccessSite recent_sites[1024];

inline AccessSite& recent_site(const void* code) {
    return recent_sites[reinterpret_cast<std::uintptr_t>(code) / 4 % std::size(recent_sites)];
}

// The site of this code, with nowhere to go yet if it was not recent.
AccessSite& find_site(const void* code);
// Areas and windows hold for one launch.
void forget_recent_sites();

// Null if the program has more sites than a record can number.
const void* code_of(Record record);

} // namespace gpulab::emulator
