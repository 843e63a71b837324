// A parameter or an answer, and numbers as text.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace gpulab {

namespace detail {

// Such as __half and __nv_bfloat16. A float holds each of their values exactly.
template <class T>
concept NarrowFloat = !std::is_arithmetic_v<T> && !std::is_enum_v<T> && sizeof(T) <= 2 &&
                      requires(const T& item) { static_cast<float>(item); };

template <class T>
decltype(auto) widened(const T& item) {
    if constexpr (NarrowFloat<T>) {
        return static_cast<float>(item);
    } else {
        return item;
    }
}

} // namespace detail

struct Scalar {
    std::variant<bool, std::uint64_t, std::int64_t, double, std::string> held;

    // These are not inline, because compiling them would slow the build of every lab.
    Scalar(bool value);
    Scalar(double value);
    Scalar(std::string value);
    Scalar(const char* value);
    Scalar(std::uint64_t value);
    Scalar(std::int64_t value);
    template <std::unsigned_integral T>
    Scalar(T value) : Scalar(std::uint64_t{value}) {}
    template <std::signed_integral T>
    Scalar(T value) : Scalar(std::int64_t{value}) {}
    template <detail::NarrowFloat T>
    Scalar(T value) : Scalar(double{detail::widened(value)}) {}

    Scalar(const Scalar& other);
    Scalar(Scalar&& other) noexcept;
    Scalar& operator=(const Scalar& other);
    Scalar& operator=(Scalar&& other) noexcept;
    ~Scalar();
};

template <class T>
using Named = std::vector<std::pair<std::string, T>>;

// Reals get the shortest form that reads back exactly, whatever the locale.
std::string to_text(const Scalar& value);

namespace detail {
std::string joined(std::initializer_list<Scalar> parts);
}

// Joins texts and numbers: text("C[", i, "] is ", x).
template <class... Parts>
std::string text(const Parts&... parts) {
    return detail::joined({parts...});
}

} // namespace gpulab
