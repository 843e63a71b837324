// The operands that every form is run on: each pair of the awkward values, and then random ones.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

constexpr unsigned awkward_count = 32;
constexpr unsigned case_count = 2 * awkward_count * awkward_count;

using Awkward = std::array<std::uint64_t, awkward_count>;
using Operands = std::array<std::uint64_t, 4>; // a, b, c and q

// clang-format off
constexpr Awkward awkward_integers = {
    0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff,
    0x1000001, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x20000000000001,
    0x7fffffffffffffff, 0x8000000000000000, 0xffffffff80000000, ~0ULL, ~1ULL, ~0ULL << 15};
// clang-format on

struct FloatFormat {
    int exponent_bits;
    int fraction_bits;

    std::uint64_t with(std::uint64_t exponent, std::uint64_t fraction) const {
        return exponent << fraction_bits | fraction;
    }
    std::uint64_t bias() const { return (1ULL << (exponent_bits - 1)) - 1; }
    std::uint64_t ones() const { return (1ULL << fraction_bits) - 1; }
    std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }

    // Both signs of: zero, subnormals, ties, the ends of the integers, the largest number and NaN.
    Awkward awkward() const {
        const std::uint64_t top = 2 * bias() + 1, half = 1ULL << (fraction_bits - 1);
        const auto power = [&](unsigned n) { return std::min(bias() + n, top - 1); };
        Awkward values = {0,
                          1,
                          ones(),
                          with(1, 0),
                          with(bias() - 1, 0),
                          with(bias() - 1, ones()),
                          with(bias(), 0),
                          with(bias(), 1),
                          with(bias(), half),
                          with(bias() + 1, half / 2),
                          with(power(15), ones()),
                          with(power(31), 0),
                          with(power(63), 0),
                          with(top - 1, ones()),
                          with(top, 0),
                          with(top, half | 5)};
        for (unsigned i = 0; i < awkward_count / 2; ++i) {
            values[i + awkward_count / 2] = values[i] | sign();
        }
        return values;
    }

    // Most are of like size, so that sums round and do not simply keep the larger.
    std::uint64_t random(std::uint64_t bits) const {
        const std::uint64_t exponent =
            bits >> 62 == 0 ? (bits >> 52) % (2 * bias() + 1) : bias() - 6 + (bits >> 53) % 13;
        return with(exponent, bits & ones()) | (bits % 3 == 0 ? sign() : 0);
    }
};

inline std::vector<Operands> operands_for(const std::string& kind) {
    const FloatFormat format = kind == "f64"   ? FloatFormat{11, 52}
                               : kind == "f32" ? FloatFormat{8, 23}
                               : kind == "f16" ? FloatFormat{5, 10}
                                               : FloatFormat{8, 7};
    const bool is_integer = kind == "integer";
    const Awkward awkward = is_integer ? awkward_integers : format.awkward();
    std::mt19937_64 random(1);
    const auto any = [&] {
        const std::uint64_t bits = random();
        return is_integer ? (bits % 4 == 0 ? bits >> (bits >> 8) % 64 : bits) : format.random(bits);
    };
    std::vector<Operands> cases(case_count);
    for (unsigned i = 0; i < case_count; ++i) {
        cases[i] = i < case_count / 2
                       ? Operands{awkward[i / awkward_count], awkward[i % awkward_count],
                                  awkward[random() % awkward_count]}
                       : Operands{any(), any(), any()};
        for (unsigned j = 0; j < 3 && kind.ends_with("f16"); ++j) {
            cases[i][j] |= any() << 16;
        }
        cases[i][3] = random() % 2;
    }
    return cases;
}
