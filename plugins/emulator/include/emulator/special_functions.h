// What CUDA's math API adds to C's math.h. Each function is computed in double precision.
#pragma once

#include <math.h>
#include <type_traits>

namespace gpulab::emulator::special {

// The argument is reduced before it is multiplied by pi, so whole and half turns are exact.
inline double sinpi(double x) {
    const double turn = remainder(x, 2.0);
    const double folded = fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn;
    return folded == 0 ? copysign(0.0, x) : sin(M_PI * folded);
}
inline double cospi(double x) {
    const double turn = fabs(remainder(x, 2.0));
    return turn < 0.25 ? cos(M_PI * turn) : sin(M_PI * (0.5 - turn));
}

// exp(x * x) * erfc(x). From 25 on, where the factors leave a double's range, a continued fraction.
inline double erfcx(double x) {
    if (x < 25) {
        const double square = x * x;
        return x < -27 ? INFINITY : exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    double fraction = x;
    for (int term = 12; term > 0; --term) {
        fraction = x + 0.5 * term / fraction;
    }
    return 0.5 * M_2_SQRTPI / fraction;
}

// Newton's method on erf, for |y| <= 1/2.
inline double central_erfinv(double y) {
    double x = y / M_2_SQRTPI * (1 + M_PI / 12 * y * y);
    for (int step = 0; step < 3; ++step) {
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    }
    return x;
}

// Newton's method on log(erfc), which is nearly a parabola, for y <= 1/2.
inline double tail_erfcinv(double y) {
    if (y == 0) {
        return INFINITY;
    }
    const double logarithm = log(y);
    double x = sqrt(-logarithm - 0.5 * log(1 - 1.8 * logarithm));
    for (int step = 0; step < 4; ++step) {
        const double scaled = erfcx(x);
        x += (log(scaled) - x * x - logarithm) * scaled / M_2_SQRTPI;
    }
    return x;
}

// Far from 0, erfc magnifies the rounding of its argument, so what that lost is added back.
inline double normcdf(double x) {
    constexpr double rest_of_root = -4.8336466567264565e-17; // 1 / sqrt(2) - M_SQRT1_2
    const double z = -x * M_SQRT1_2;
    const double lost = fabs(x) < 40 ? fma(-x, M_SQRT1_2, -z) - x * rest_of_root : 0;
    return (erfc(z) - lost * M_2_SQRTPI * exp(-z * z)) / 2;
}

inline double erfinv(double y) {
    return fabs(y) <= 0.5 ? central_erfinv(y) : copysign(tail_erfcinv(1 - fabs(y)), y);
}
inline double erfcinv(double y) {
    return y < 0.5 ? tail_erfcinv(y) : erfinv(1 - y);
}

// The modified Bessel function of the first kind, by its power series. No term cancels another.
inline double bessel_i(int order, double x) {
    double term = order == 0 ? 1 : x / 2;
    double sum = term;
    for (int k = 1; fabs(term) > 1e-18 * fabs(sum); ++k) {
        term *= x * x / (4.0 * k * (k + order));
        sum += term;
    }
    return sum;
}

template <class T>
double length(int count, const T* sides) {
    double result = 0;
    for (int side = 0; side < count; ++side) {
        result = hypot(result, double{sides[side]});
    }
    return result;
}

} // namespace gpulab::emulator::special

// Templates give way to a program's own functions, and to a C library that has these too.
#define GPULAB_FLOAT_OVERLOAD(name)                                                                \
    template <class T, std::enable_if_t<std::is_same_v<T, float>, int> = 0>                        \
    T name(T x) {                                                                                  \
        return static_cast<T>(name(double{x}));                                                    \
    }
#define GPULAB_FUNCTION(name, expression, doubles, floats, ...)                                    \
    template <class = void>                                                                        \
    double name doubles {                                                                          \
        return expression;                                                                         \
    }                                                                                              \
    template <class = void>                                                                        \
    float name##f floats {                                                                         \
        return static_cast<float>(name<>(__VA_ARGS__));                                            \
    }
#define GPULAB_UNARY(name, expression)                                                             \
    GPULAB_FUNCTION(name, expression, (double x), (float x), double{x})                            \
    GPULAB_FLOAT_OVERLOAD(name)

GPULAB_UNARY(rsqrt, 1 / sqrt(x))
GPULAB_UNARY(rcbrt, 1 / cbrt(x))
GPULAB_UNARY(sinpi, gpulab::emulator::special::sinpi(x))
GPULAB_UNARY(cospi, gpulab::emulator::special::cospi(x))
GPULAB_UNARY(erfcx, gpulab::emulator::special::erfcx(x))
GPULAB_UNARY(erfinv, gpulab::emulator::special::erfinv(x))
GPULAB_UNARY(erfcinv, gpulab::emulator::special::erfcinv(x))
GPULAB_UNARY(normcdf, gpulab::emulator::special::normcdf(x))
GPULAB_UNARY(normcdfinv, 0 - M_SQRT2 * gpulab::emulator::special::erfcinv(2 * x))
GPULAB_UNARY(cyl_bessel_i0, gpulab::emulator::special::bessel_i(0, x))
GPULAB_UNARY(cyl_bessel_i1, gpulab::emulator::special::bessel_i(1, x))
GPULAB_FLOAT_OVERLOAD(exp10)
GPULAB_FLOAT_OVERLOAD(j0)
GPULAB_FLOAT_OVERLOAD(j1)
GPULAB_FLOAT_OVERLOAD(y0)
GPULAB_FLOAT_OVERLOAD(y1)
GPULAB_FUNCTION(rhypot, 1 / hypot(x, y), (double x, double y), (float x, float y), x, y)
GPULAB_FUNCTION(norm3d, hypot(hypot(x, y), z), (double x, double y, double z),
                (float x, float y, float z), x, y, z)
GPULAB_FUNCTION(rnorm3d, 1 / norm3d(x, y, z), (double x, double y, double z),
                (float x, float y, float z), x, y, z)
GPULAB_FUNCTION(norm4d, hypot(hypot(x, y), hypot(z, w)), (double x, double y, double z, double w),
                (float x, float y, float z, float w), x, y, z, w)
GPULAB_FUNCTION(rnorm4d, 1 / norm4d(x, y, z, w), (double x, double y, double z, double w),
                (float x, float y, float z, float w), x, y, z, w)

#undef GPULAB_UNARY
#undef GPULAB_FUNCTION
#undef GPULAB_FLOAT_OVERLOAD

template <class = void>
double norm(int count, const double* sides) {
    return gpulab::emulator::special::length(count, sides);
}
template <class = void>
float normf(int count, const float* sides) {
    return static_cast<float>(gpulab::emulator::special::length(count, sides));
}
template <class = void>
double rnorm(int count, const double* sides) {
    return 1 / gpulab::emulator::special::length(count, sides);
}
template <class = void>
float rnormf(int count, const float* sides) {
    return static_cast<float>(1 / gpulab::emulator::special::length(count, sides));
}

template <class T>
void sincospi(std::type_identity_t<T> x, T* sine, T* cosine) {
    *sine = static_cast<T>(gpulab::emulator::special::sinpi(x));
    *cosine = static_cast<T>(gpulab::emulator::special::cospi(x));
}
template <class = void>
void sincospif(float x, float* sine, float* cosine) {
    sincospi(x, sine, cosine);
}
template <class = void>
void sincos(float x, float* sine, float* cosine) {
    *sine = sinf(x);
    *cosine = cosf(x);
}
