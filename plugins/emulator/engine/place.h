// Places in the source and in a grid, and their names in messages.
#pragma once

#include <cstdint>
#include <string>

// In an exported function: an address inside the call, which has the caller's line.
#define CALLER (static_cast<const char*>(__builtin_return_address(0)) - 1)

namespace gpulab::emulator {

// A line of source, given either directly or as machine code. It may be unknown.
struct Place {
    const char* file = "";
    int line = 0;
    const void* code = nullptr;

    Place() = default;
    Place(const char* in, int at) : file(in), line(at) {}
    Place(const void* instruction) : code(instruction) {}

    bool operator==(const Place& other) const;
};

struct Extent {
    std::uint32_t x, y, z;

    std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    Extent index_of(std::uint64_t rank) const {
        return {static_cast<std::uint32_t>(rank % x), static_cast<std::uint32_t>(rank / x % y),
                static_cast<std::uint32_t>(rank / x / y)};
    }
    // "5" in one dimension, "(5, 2)" in two.
    std::string index_name(std::uint64_t rank) const;
};

// " at mine.cu:12", or nothing if the line is unknown.
std::string at(Place place);

} // namespace gpulab::emulator
