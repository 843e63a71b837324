// Limits on an exercise's counts, which let it demand a technique. The emulator enforces them.
#pragma once

#include <gpulab/counts.h>

#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <string>

namespace gpulab {

// What a bound returns for parameters that it does not apply to, such as tiny sizes.
inline constexpr double no_limit = std::numeric_limits<double>::infinity();

namespace detail {

// A number, or a function that takes the lab's `const Params&` and returns a number.
class Bound {
public:
    // Fills in the lab's own Params struct.
    using ReadParams = std::function<void(void*)>;

    template <std::convertible_to<double> Number>
    Bound(Number number)
        : value_([number](const ReadParams&) { return static_cast<double>(number); }) {}

    template <class Function>
        requires(!std::convertible_to<Function, double> && !std::same_as<Function, Bound>)
    Bound(Function function)
        : value_([function](const ReadParams& read) mutable {
              decltype(params_of(std::function(function))) params{};
              read(&params);
              return static_cast<double>(function(params));
          }) {}

    double operator()(const ReadParams& read) const { return value_(read); }

private:
    // Only for its type, so that the compiler need not build that std::function.
    template <class Number, class Params>
    static Params params_of(const std::function<Number(const Params&)>&);

    std::function<double(const ReadParams&)> value_;
};

struct Limit {
    Count count;
    bool is_upper;
    Bound bound;
    std::optional<Count> times; // the bound is multiplied by this count
    std::string advice;
};

} // namespace detail
} // namespace gpulab
