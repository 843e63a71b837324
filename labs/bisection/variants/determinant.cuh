// A Sturm count without a division, which also yields det(T - xI).
//
// The leading minors of T - xI obey p[i] = (d[i] - x) p[i-1] - e[i-1]^2 p[i-2], and change sign
// once for each eigenvalue below x. That is three operations a row, and only the last waits for the
// row before. The catch is that the minors soon leave the range of a double. Two things prevent it:
//
// - T is shrunk to a norm below 1/4, so that the larger of two neighbouring minors never grows.
// - Each e^2 is raised to a floor, so that it loses less than `floor / 2` as a factor in a row.
//
// A pair lifted to the top of the exponent range is then safe for a known number of rows.
#pragma once

#include "interval.cuh"
#include "sturm_count.cuh"

#include <algorithm>
#include <cstdint>

namespace {

constexpr unsigned group_rows = 16; // whose signs are counted at once

// How a type is laid out, and how far it can fall. `high_word` holds the sign and the exponent.
template <class Real>
struct Format;

template <>
struct Format<double> {
    static constexpr double e_squared_floor = 0x1p-116; // moves an eigenvalue by eps * norm / 4
    static constexpr unsigned rows_per_lift = 16;       // 16 * 117 of 2045 binades
    static constexpr unsigned exponent_shift = 20;
    static constexpr double lower = 0x1p-512; // so that a product of lifted minors is finite

    __device__ static unsigned high_word(double value) { return __double2hiint(value); }
    __device__ static double with_high_word(double value, unsigned word) {
        return __hiloint2double(static_cast<int>(word), __double2loint(value));
    }
};

template <>
struct Format<float> {
    static constexpr float e_squared_floor = 0x1p-54F; // moves an eigenvalue by eps * norm
    static constexpr unsigned rows_per_lift = 4;       // 4 * 55 of 253 binades
    static constexpr unsigned exponent_shift = 23;
    static constexpr float lower = 0x1p-64F;

    __device__ static unsigned high_word(float value) { return __float_as_uint(value); }
    __device__ static float with_high_word(float, unsigned word) { return __uint_as_float(word); }
};

// What one pass over the matrix learns about a shift.
template <class Real>
struct Sample {
    double log_size; // log2 |det(T - xI)|, plus a term that varies slowly with x; NaN if unknown
    Real x;
    unsigned count; // of the eigenvalues below x
};

template <class Real>
constexpr Real shrink = 0.125;

// A row as the recurrence needs it. Past the end come rows whose eigenvalues, at 1/2, lie above
// every shift, so that the matrix can be rounded up to any order.
template <class Real>
__device__ Row<Real> shrunk_row(const Row<Real>* rows, unsigned n, unsigned i) {
    const Row<Real> row = i < n ? rows[i] : Row<Real>{4, 0};
    const Real e_squared = row.e_squared * (shrink<Real> * shrink<Real>);
    constexpr Real floor = Format<Real>::e_squared_floor;
    return {row.d * shrink<Real>, e_squared > floor ? e_squared : floor};
}

// The recurrence for one shift, fed a row at a time.
template <class Real>
class Minors {
public:
    __device__ explicit Minors(Real x) : x_(x * shrink<Real>) { lift(); }

    // `step` counts the rows, and is a constant in an unrolled loop. Add whole groups of rows.
    __device__ void add(Row<Real> row, unsigned step) {
        const Real next = std::fma(row.d - x_, last_, -(row.e_squared * before_));
        before_ = last_;
        last_ = next;
        signs_ = __funnelshift_l(Bits::high_word(next), signs_, 1);
        if ((step + 1) % Bits::rows_per_lift == 0) {
            lift();
        }
        if ((step + 1) % group_rows == 0) {
            count_ += __popc((signs_ ^ (signs_ >> 1)) & ((1U << group_rows) - 1));
        }
    }

    // The minors of the lane that is `distance` away, for `joined`. The whole warp calls this.
    __device__ Minors swapped_with(unsigned distance) const {
        const auto swapped = [&](auto value) {
            return __shfl_xor_sync(all_lanes, value, static_cast<int>(distance));
        };
        Minors other = *this;
        other.x_ = swapped(x_);
        other.last_ = swapped(last_);
        other.before_ = swapped(before_);
        other.count_ = swapped(count_);
        other.lifted_ = swapped(lifted_);
        return other;
    }

    // The sample of the whole matrix. These are the minors of its top half, `bottom` those of the
    // other half from the last row up, and `e_squared` joins the two.
    __device__ Sample<Real> joined(const Minors& bottom, Real e_squared) const {
        const auto product = [](Real a, Real b) { return (a * Bits::lower) * (b * Bits::lower); };
        const Real determinant =
            product(last_, bottom.last_) - e_squared * product(before_, bottom.before_);
        // Eliminating the bottom half changes only the last minor of the top half, to
        // determinant / bottom.last_.
        const bool negative = std::signbit(determinant) != std::signbit(bottom.last_);
        const unsigned count = count_ + bottom.count_ -
                               (std::signbit(last_) != std::signbit(before_) ? 1 : 0) +
                               (negative != std::signbit(before_) ? 1 : 0);
        return {std::log2(std::abs(static_cast<double>(determinant))) -
                    static_cast<double>(lifted_ + bottom.lifted_),
                x_ / shrink<Real>, count};
    }

private:
    using Bits = Format<Real>;

    // Adds to both exponents what takes the larger to the top, in integer arithmetic. A zero turns
    // into a number too small to matter.
    __device__ void lift() {
        constexpr unsigned exponent_mask = 0x7fffffffU >> Bits::exponent_shift
                                                              << Bits::exponent_shift;
        constexpr unsigned top = exponent_mask - (2U << Bits::exponent_shift);
        const unsigned last = Bits::high_word(last_);
        const unsigned before = Bits::high_word(before_);
        const unsigned rise = top - std::max(last & exponent_mask, before & exponent_mask);
        last_ = Bits::with_high_word(last_, last + rise);
        before_ = Bits::with_high_word(before_, before + rise);
        lifted_ += rise >> Bits::exponent_shift;
    }

    Real x_;
    Real last_ = 1;
    Real before_ = 0;
    unsigned signs_ = 0; // of the latest minors, the newest in bit 0
    unsigned count_ = 0;
    std::uint64_t lifted_ = 0;
};

} // namespace
