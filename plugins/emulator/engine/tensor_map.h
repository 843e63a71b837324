// What a CUtensorMap holds: an array in global memory, and the box that one copy takes from it.
#pragma once

#include <array>
#include <cstdint>

namespace gpulab::emulator {

struct TensorMap {
    static constexpr std::uint32_t valid_mark = 0x70616d74;
    static constexpr unsigned most_dimensions = 5;

    std::uint64_t start;
    std::array<std::uint64_t, most_dimensions> sizes;
    std::array<std::uint64_t, most_dimensions> strides; // in bytes; the first is an element's size
    std::array<std::uint16_t, most_dimensions> box;
    std::array<std::uint8_t, most_dimensions> steps;
    std::uint8_t dimensions;
    std::uint8_t swizzle_bytes; // 0 for none
    bool fills_with_nan;
    std::uint32_t mark;
};

// Shared memory is cut into pieces of 16 bytes. A swizzle swaps those of each row, by the number of
// its 128 bytes within a period of 8, so that a column lies in all banks.
constexpr std::uint64_t swizzled(std::uint64_t address, unsigned swizzle_bytes,
                                 unsigned first_row = 0) {
    return swizzle_bytes == 0 ? address
                              : address ^ ((address / 128 - first_row) * 16 & (swizzle_bytes - 16));
}

} // namespace gpulab::emulator
