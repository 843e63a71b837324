// Seeded inputs. Each number depends only on the seed and its index, so that it is the same on
// every machine and any number of threads can make them in any order.
#pragma once

#include <cstdint>

namespace gpulab {

// The SplitMix64 finaliser: every input bit changes about half of the output bits.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
    return mix_bits(mix_bits(seed) + (index + 1) * 0x9e3779b97f4a7c15);
}

// Uniform in [0, 1).
constexpr double random_fraction(std::uint64_t seed, std::uint64_t index) {
    return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

// Uniform in [0, 1) too. A random_fraction that is rounded to a float may become 1.
constexpr float random_float(std::uint64_t seed, std::uint64_t index) {
    return static_cast<float>(static_cast<std::int32_t>(random_bits(seed, index) >> 40)) * 0x1p-24F;
}

// What Case::uniform returns.
struct UniformItems {
    std::uint64_t seed;
    double low;
    double high;

    constexpr double operator()(std::uint64_t index) const {
        return low + (high - low) * random_float(seed, index);
    }
};

} // namespace gpulab
