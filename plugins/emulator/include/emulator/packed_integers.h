// Intrinsics that treat a 32-bit word as four bytes or two halves: SIMD, dot products and DPX.
#pragma once

#include "vectors.h"

#include <limits>
#include <stdint.h>

namespace gpulab::emulator::packed {

template <class Part>
constexpr int parts = 4 / sizeof(Part);

template <class Part>
constexpr int64_t part(unsigned word, int index) {
    return static_cast<Part>(word >> (8 * sizeof(Part) * index));
}

// The word whose parts are `operation` of the parts of `words`.
template <class Part, class Operation, class... Words>
constexpr unsigned each(Operation operation, Words... words) {
    constexpr int bits = 8 * sizeof(Part);
    unsigned result = 0;
    for (int index = 0; index < parts<Part>; ++index) {
        const auto value = static_cast<unsigned>(operation(part<Part>(words, index)...));
        result |= (value & ~0U >> (32 - bits)) << (bits * index);
    }
    return result;
}

constexpr int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}
constexpr int64_t most(int64_t a, int64_t b) {
    return a < b ? b : a;
}
constexpr int64_t magnitude(int64_t a) {
    return most(a, -a);
}
template <class Part>
constexpr int64_t clamp(int64_t a) {
    return most(least(a, std::numeric_limits<Part>::max()), std::numeric_limits<Part>::min());
}

template <class Part>
constexpr unsigned sum_of_differences(unsigned a, unsigned b) {
    int64_t sum = 0;
    for (int index = 0; index < parts<Part>; ++index) {
        sum += magnitude(part<Part>(a, index) - part<Part>(b, index));
    }
    return sum;
}

// Multiplies the parts of `a` by the bytes of `b` from `first` on.
template <class Part, class Byte, class Sum>
constexpr Sum dot(unsigned a, unsigned b, int first, Sum sum) {
    int64_t total = sum;
    for (int index = 0; index < parts<Part>; ++index) {
        total += part<Part>(a, index) * part<Byte>(b, first + index);
    }
    return static_cast<Sum>(total);
}

} // namespace gpulab::emulator::packed

// These are templates, so that a program pays nothing to compile those that it does not call.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators
#define GPULAB_PACKED(name, Word, Type, expression, words, values, ...)                            \
    template <class Part = Type>                                                                   \
    Word name words {                                                                              \
        using namespace gpulab::emulator::packed;                                                  \
        return each<Part>([] values { return expression; }, __VA_ARGS__);                          \
    }
#define GPULAB_PACKED_1(name, Type, expression)                                                    \
    GPULAB_PACKED(name, unsigned, Type, expression, (unsigned x), (int64_t a), x)
#define GPULAB_PACKED_2(name, Word, Type, expression)                                              \
    GPULAB_PACKED(name, Word, Type, expression, (Word x, Word y), (int64_t a, int64_t b), x, y)
#define GPULAB_PACKED_3(name, Word, Type, expression)                                              \
    GPULAB_PACKED(name, Word, Type, expression, (Word x, Word y, Word z),                          \
                  (int64_t a, int64_t b, int64_t c), x, y, z)

#define GPULAB_SIMD_TEST(name, Type, test)                                                         \
    GPULAB_PACKED_2(__vcmp##name, unsigned, Type, a test b ? -1 : 0)                               \
    GPULAB_PACKED_2(__vset##name, unsigned, Type, a test b)
#define GPULAB_SIMD_WITH_SIGN(sign, count, Type)                                                   \
    GPULAB_SIMD_TEST(ge##sign##count, Type, >=)                                                    \
    GPULAB_SIMD_TEST(gt##sign##count, Type, >)                                                     \
    GPULAB_SIMD_TEST(le##sign##count, Type, <=)                                                    \
    GPULAB_SIMD_TEST(lt##sign##count, Type, <)                                                     \
    GPULAB_PACKED_2(__vabsdiff##sign##count, unsigned, Type, magnitude(a - b))                     \
    GPULAB_PACKED_2(__vadd##sign##s##count, unsigned, Type, clamp<Part>(a + b))                    \
    GPULAB_PACKED_2(__vsub##sign##s##count, unsigned, Type, clamp<Part>(a - b))                    \
    GPULAB_PACKED_2(__vavg##sign##count, unsigned, Type, (a + b + (a + b >= 0)) >> 1)              \
    GPULAB_PACKED_2(__vmax##sign##count, unsigned, Type, most(a, b))                               \
    GPULAB_PACKED_2(__vmin##sign##count, unsigned, Type, least(a, b))                              \
    template <class Part = Type>                                                                   \
    unsigned __vsad##sign##count(unsigned a, unsigned b) {                                         \
        return gpulab::emulator::packed::sum_of_differences<Part>(a, b);                           \
    }
#define GPULAB_SIMD(count, Signed, Unsigned)                                                       \
    GPULAB_SIMD_WITH_SIGN(s, count, Signed)                                                        \
    GPULAB_SIMD_WITH_SIGN(u, count, Unsigned)                                                      \
    GPULAB_SIMD_TEST(eq##count, Unsigned, ==)                                                      \
    GPULAB_SIMD_TEST(ne##count, Unsigned, !=)                                                      \
    GPULAB_PACKED_1(__vabs##count, Signed, magnitude(a))                                           \
    GPULAB_PACKED_1(__vabsss##count, Signed, clamp<Part>(magnitude(a)))                            \
    GPULAB_PACKED_1(__vneg##count, Signed, -a)                                                     \
    GPULAB_PACKED_1(__vnegss##count, Signed, clamp<Part>(-a))                                      \
    GPULAB_PACKED_2(__vadd##count, unsigned, Unsigned, a + b)                                      \
    GPULAB_PACKED_2(__vsub##count, unsigned, Unsigned, a - b)                                      \
    GPULAB_PACKED_2(__vhaddu##count, unsigned, Unsigned, (a + b) >> 1)

#define GPULAB_DPX(extreme, pick, suffix, Word, Type)                                              \
    GPULAB_PACKED_3(__vi##extreme##3_##suffix, Word, Type, pick(pick(a, b), c))                    \
    GPULAB_PACKED_3(__viadd##extreme##_##suffix, Word, Type, pick(static_cast<Part>(a + b), c))
#define GPULAB_DPX_RELU(extreme, pick, suffix, Word, Type)                                         \
    GPULAB_DPX(extreme, pick, suffix, Word, Type)                                                  \
    GPULAB_PACKED_2(__vi##extreme##_##suffix##_relu, Word, Type, most(pick(a, b), 0))              \
    GPULAB_PACKED_3(__vi##extreme##3_##suffix##_relu, Word, Type, most(pick(pick(a, b), c), 0))    \
    GPULAB_PACKED_3(__viadd##extreme##_##suffix##_relu, Word, Type,                                \
                    most(pick(static_cast<Part>(a + b), c), 0))
#define GPULAB_DPX_TYPES(extreme, pick)                                                            \
    GPULAB_DPX_RELU(extreme, pick, s32, int, int32_t)                                              \
    GPULAB_DPX_RELU(extreme, pick, s16x2, unsigned, int16_t)                                       \
    GPULAB_DPX(extreme, pick, u32, unsigned, uint32_t)                                             \
    GPULAB_DPX(extreme, pick, u16x2, unsigned, uint16_t)

#define GPULAB_DOT(name, first, Sum, Part, Byte, Parts, Bytes)                                     \
    inline Sum name(Sum a, Sum b, Sum sum) {                                                       \
        return gpulab::emulator::packed::dot<Part, Byte>(a, b, first, sum);                        \
    }                                                                                              \
    inline Sum name(Parts a, Bytes b, Sum sum) {                                                   \
        return name(__builtin_bit_cast(Sum, a), __builtin_bit_cast(Sum, b), sum);                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_SIMD(2, int16_t, uint16_t)
GPULAB_SIMD(4, int8_t, uint8_t)
GPULAB_DPX_TYPES(max, most)
GPULAB_DPX_TYPES(min, least)
GPULAB_DOT(__dp4a, 0, int, int8_t, int8_t, char4, char4)
GPULAB_DOT(__dp4a, 0, unsigned, uint8_t, uint8_t, uchar4, uchar4)
GPULAB_DOT(__dp2a_lo, 0, int, int16_t, int8_t, short2, char4)
GPULAB_DOT(__dp2a_lo, 0, unsigned, uint16_t, uint8_t, ushort2, uchar4)
GPULAB_DOT(__dp2a_hi, 2, int, int16_t, int8_t, short2, char4)
GPULAB_DOT(__dp2a_hi, 2, unsigned, uint16_t, uint8_t, ushort2, uchar4)

#undef GPULAB_DOT
#undef GPULAB_DPX_TYPES
#undef GPULAB_DPX_RELU
#undef GPULAB_DPX
#undef GPULAB_SIMD
#undef GPULAB_SIMD_WITH_SIGN
#undef GPULAB_SIMD_TEST
#undef GPULAB_PACKED_3
#undef GPULAB_PACKED_2
#undef GPULAB_PACKED_1
#undef GPULAB_PACKED
