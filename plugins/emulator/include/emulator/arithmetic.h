// What gpulab-emulator-cc puts into device code where C++ leaves a result undefined and a GPU
// does not.
#pragma once

#include "floats.h"
#include "keywords.h"

#include <type_traits>

namespace gpulab::emulator {

// `a << b` becomes `a << Shift{} << b`, which groups as it did, and `a <<= b` becomes
// `a <<= Shift{} = b`. Types with shift operators of their own are passed through.
template <class T>
struct Shifted {
    T value;
};

template <class T>
struct ShiftCount {
    T value;
};

struct Shift {
    template <class T>
    GPULAB_INLINE constexpr ShiftCount<T> operator=(T count) const {
        return {count};
    }
};

template <class A, class B>
concept Integers =
    std::is_integral_v<std::remove_cvref_t<A>> && std::is_integral_v<std::remove_cvref_t<B>>;

// A GPU reads the count as unsigned, and stops at the width of the value.
template <class T>
GPULAB_INLINE constexpr T shift_left(T value, unsigned count) {
    return count < 8 * sizeof(T) ? value << count : 0;
}

template <class T>
GPULAB_INLINE constexpr T shift_right(T value, unsigned count) {
    return count < 8 * sizeof(T) ? value >> count : value >> (8 * sizeof(T) - 1) >> 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define GPULAB_SHIFT(op, assign, function)                                                         \
    template <class T>                                                                             \
        requires(!std::is_class_v<T>)                                                              \
    GPULAB_INLINE constexpr Shifted<T> operator op(T value, Shift) {                               \
        return {value};                                                                            \
    }                                                                                              \
    template <class T>                                                                             \
        requires std::is_class_v<std::remove_cvref_t<T>>                                           \
    GPULAB_INLINE constexpr Shifted<T&&> operator op(T && value, Shift) {                          \
        return {static_cast<T&&>(value)};                                                          \
    }                                                                                              \
    template <class A, class B>                                                                    \
    GPULAB_INLINE constexpr decltype(auto) operator op(Shifted<A> left, B count) {                 \
        if constexpr (Integers<A, B>) {                                                            \
            return function(+left.value, static_cast<unsigned>(count));                            \
        } else {                                                                                   \
            return static_cast<A>(left.value) op count;                                            \
        }                                                                                          \
    }                                                                                              \
    template <class A, class B>                                                                    \
    GPULAB_INLINE constexpr A& operator assign(A & value, ShiftCount<B> count) {                   \
        if constexpr (Integers<A, B>) {                                                            \
            value = function(+value, static_cast<unsigned>(count.value));                          \
        } else {                                                                                   \
            value assign count.value;                                                              \
        }                                                                                          \
        return value;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
GPULAB_SHIFT(<<, <<=, shift_left)
GPULAB_SHIFT(>>, >>=, shift_right)
#undef GPULAB_SHIFT

// Goes around what is converted to an integer. A float that does not fit is clamped: to 32 bits for
// the narrower types too, which then keep the low bits. Other types are passed through.
template <class Integer, class T>
    requires(!std::is_class_v<T>)
GPULAB_INLINE constexpr auto clamped(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        using Narrow = std::conditional_t<std::is_signed_v<Integer>, int, unsigned>;
        using Wide = std::conditional_t<sizeof(Integer) < 4, Narrow, Integer>;
        return __builtin_is_constant_evaluated() ? static_cast<Integer>(value)
                                                 : static_cast<Integer>(saturate<Wide>(value));
    } else {
        return value;
    }
}

template <class Integer, class T>
    requires std::is_class_v<std::remove_cvref_t<T>>
GPULAB_INLINE constexpr T&& clamped(T&& value) {
    return static_cast<T&&>(value);
}

// `(int)x` becomes `(int)(Clamped<int>)x`, which needs no search for the end of x.
template <class Integer>
struct Clamped {
    Integer value;

    template <class T>
        requires(!std::is_class_v<T>)
    GPULAB_INLINE constexpr explicit Clamped(T from) : value((Integer)clamped<Integer>(from)) {}
    template <class T>
        requires std::is_class_v<std::remove_cvref_t<T>>
    GPULAB_INLINE constexpr explicit Clamped(T&& from) : value((Integer) static_cast<T&&>(from)) {}
    GPULAB_INLINE constexpr operator Integer() const { return value; }
};

// `tile[0][i]` is a common way to walk all of `tile`, so its first row is given no bound.
template <class T>
GPULAB_INLINE constexpr decltype(auto) unbounded(T&& row) {
    if constexpr (std::is_array_v<std::remove_reference_t<T>>) {
        return +row;
    } else {
        return static_cast<T&&>(row);
    }
}

} // namespace gpulab::emulator
