// Kinds of A and B on which a product is easily less accurate than floats.
#pragma once

#include <gpulab/random.h>

#include <cfloat>
#include <cmath>
#include <numbers>

namespace hard_products {

// The place of an item: `line` is its row of A or its column of B, and `d` its index along k.
struct Place {
    std::uint64_t line;
    std::uint64_t d;
    std::uint64_t k;
    std::uint64_t seed; // differs between A and B

    double fraction(std::uint64_t which) const {
        return gpulab::random_fraction(seed + (which << 32), line * k + d);
    }
    Place at(std::uint64_t other_line, std::uint64_t other_d) const {
        return {other_line, other_d, k, seed};
    }
    // One item of a matrix: the last term of its line, whose error no later rounding hides.
    bool is_the_odd_one() const { return line == 5 && d == k - 1; }
};

using Item = double (*)(Place);

inline double positive(Place p) {
    return p.fraction(0);
}
inline double mixed(Place p) {
    return 2 * p.fraction(0) - 1;
}
inline double normal(Place p) {
    return std::sqrt(-2 * std::log(1 - p.fraction(0))) *
           std::cos(2 * std::numbers::pi * p.fraction(1));
}
inline double integer(Place p) {
    return std::round(2.4 * mixed(p));
}
inline double identity(Place p) {
    return p.d == p.line % p.k ? 1 : 0;
}
inline double last_terms_larger(Place p) {
    return mixed(p) * (p.d == p.k - 1 ? 4 : 1);
}
inline double one_large(Place p) {
    return p.is_the_odd_one() ? 7 + positive(p) : mixed(p);
}

template <int Percent>
double near_one(Place p) {
    return 1 + mixed(p) * Percent / 100;
}
template <int Percent>
double alternating(Place p) {
    return near_one<Percent>(p) * (p.d % 2 == 0 ? 1 : -1);
}
template <int Exponent>
double times_2_to(Place p) {
    return std::ldexp(mixed(p), Exponent);
}
template <int Lowest, int Highest>
double spread(Place p) {
    return std::ldexp(mixed(p), Lowest + static_cast<int>(p.fraction(1) * (Highest - Lowest)));
}
template <int Percent>
double sparse(Place p) {
    return 100 * p.fraction(1) < Percent ? mixed(p) : 0;
}

struct Input {
    const char* name;
    Item a;
    Item b;
};

inline constexpr Input inputs[] = {
    // Halves are accurate enough for these.
    {"mixed", mixed, mixed},
    {"positive", positive, positive},
    {"normal", normal, normal},
    {"half_zeros", sparse<50>, mixed},
    {"one_tiny", [](Place p) { return p.is_the_odd_one() ? 1e-30 : mixed(p); }, mixed},
    {"imbalanced", [](Place p) { return std::ldexp(mixed(p), static_cast<int>(p.d % 201) - 100); },
     [](Place p) { return std::ldexp(mixed(p), 100 - static_cast<int>(p.d % 201)); }},
    {"subnormal", times_2_to<-130>, times_2_to<127>},
    {"integers", integer, integer},

    // Items of very different sizes.
    {"tiny_beside_large", [](Place p) { return p.d % 2 == 0 ? 1e-12 : 1.2; }, identity},
    {"one_column_picks_tiny", [](Place p) { return p.d == 0 ? 1e-12 * mixed(p) : mixed(p); },
     [](Place p) { return p.line == 5 && p.d != 0 ? 0 : mixed(p); }},
    {"one_huge", [](Place p) { return p.is_the_odd_one() ? 1e15 : mixed(p); }, sparse<90>},
    {"one_huge_in_b", sparse<90>, [](Place p) { return p.is_the_odd_one() ? 1e15 : mixed(p); }},
    {"last_terms_larger", last_terms_larger, last_terms_larger},
    {"one_large_term", one_large, one_large},
    {"spread", spread<-8, 8>, spread<-8, 8>},
    {"widely_spread", spread<-60, 56>, spread<-60, 56>},
    {"all_floats", spread<-149, 128>, identity},
    {"decaying", [](Place p) { return std::exp(-std::abs(double(p.d) - double(p.line))); }, mixed},

    // The ends of the range.
    {"underflow", times_2_to<-70>, times_2_to<-70>},
    {"one_row_underflows", [](Place p) { return std::ldexp(mixed(p), p.line == 5 ? -132 : 0); },
     mixed},
    {"nearly_overflow",
     [](Place p) { return FLT_MAX * (0.99 + 0.01 * positive(p)) * (p.d < p.k / 4 ? -1 : 1); },
     [](Place p) { return (1.9 + 0.1 * positive(p)) / static_cast<double>(p.k + 1); }},

    // Sums of few terms.
    {"zeros", [](Place) { return 0.0; }, mixed},
    {"permutation", [](Place p) { return identity(p.at(7 * p.line, p.d)); }, mixed},
    {"diagonal", mixed, [](Place p) { return identity(p) * mixed(p); }},
    {"triangular", [](Place p) { return p.d <= p.line ? mixed(p) : 0; },
     [](Place p) { return p.d <= p.line ? mixed(p) : 0; }},
    {"sparse", sparse<3>, sparse<3>},

    // Sums that floats hardly round.
    {"cancelling", [](Place p) { return mixed(p.at(p.line, p.d / 2)) * (p.d % 2 == 0 ? 1 : -1); },
     [](Place p) { return mixed(p.at(p.line, p.d / 2)) * (1 + 1e-3 * positive(p)); }},
    {"alternating", alternating<1>, near_one<1>},
    {"drifting", alternating<15>, near_one<15>},
    {"drifting_more", alternating<25>, near_one<25>},
    {"long_integers", [](Place p) { return std::round(5000 * mixed(p)); }, integer},
    {"one_fraction", [](Place p) { return p.is_the_odd_one() ? 15.123456 : integer(p); }, integer},
    {"constant", [](Place p) { return positive(p.at(0, 0)); },
     [](Place p) { return positive(p.at(0, 0)); }},
    {"equal_lines", [](Place p) { return mixed(p.at(0, p.d)); },
     [](Place p) { return mixed(p.at(0, p.d)); }},
};

} // namespace hard_products
