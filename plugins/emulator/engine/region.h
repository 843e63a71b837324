#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpulab::emulator {

constexpr std::uint64_t round_up(std::uint64_t bytes, std::uint64_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

// A range of addresses.
struct Region {
    std::uintptr_t start = 0;
    std::size_t size = 0;

    Region() = default;
    constexpr Region(std::uintptr_t address, std::size_t bytes) : start(address), size(bytes) {}
    Region(const volatile void* address, std::size_t bytes)
        : Region(reinterpret_cast<std::uintptr_t>(address), bytes) {}

    std::byte* data() const { return std::bit_cast<std::byte*>(start); }
    std::uintptr_t end() const { return start + size; }
    bool holds(std::uintptr_t address) const { return address - start < size; }
    bool holds(Region part) const {
        return part.start - start <= size && part.size <= size - (part.start - start);
    }
    bool overlaps(Region other) const {
        return size != 0 && other.size != 0 && other.start < end() && start < other.end();
    }
    Region widened(std::size_t margin) const { return {start - margin, size + 2 * margin}; }
    // The smallest region that holds both.
    Region joined(Region other) const {
        const std::uintptr_t first = std::min(start, other.start);
        return size == 0 ? other : Region(first, std::max(end(), other.end()) - first);
    }
    // The part on that side of `other` where `address` is.
    Region beside(Region other, std::uintptr_t address) const {
        if (!overlaps(other)) {
            return *this;
        }
        if (other.holds(address)) {
            return {};
        }
        return address < other.start ? Region(start, other.start - start)
                                     : Region(other.end(), end() - other.end());
    }
};

} // namespace gpulab::emulator
