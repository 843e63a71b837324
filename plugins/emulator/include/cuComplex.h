// Complex numbers as float2 and double2, with x the real part. This header is also C.
#pragma once
#define CU_COMPLEX_H_

#include "emulator/keywords.h"
#include "emulator/vectors.h"

#include <math.h>

GPULAB_BOTH_SIDES_BEGIN

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define GPULAB_COMPLEX(Complex, Real, f)                                                           \
    static inline Complex make_##Complex(Real real, Real imaginary) {                              \
        const Complex z = {real, imaginary};                                                       \
        return z;                                                                                  \
    }                                                                                              \
    static inline Real cuCreal##f(Complex z) {                                                     \
        return z.x;                                                                                \
    }                                                                                              \
    static inline Real cuCimag##f(Complex z) {                                                     \
        return z.y;                                                                                \
    }                                                                                              \
    static inline Real cuCabs##f(Complex z) {                                                      \
        return hypot##f(z.x, z.y);                                                                 \
    }                                                                                              \
    static inline Complex cuConj##f(Complex z) {                                                   \
        return make_##Complex(z.x, -z.y);                                                          \
    }                                                                                              \
    static inline Complex cuCadd##f(Complex a, Complex b) {                                        \
        return make_##Complex(a.x + b.x, a.y + b.y);                                               \
    }                                                                                              \
    static inline Complex cuCsub##f(Complex a, Complex b) {                                        \
        return make_##Complex(a.x - b.x, a.y - b.y);                                               \
    }                                                                                              \
    static inline Complex cuCmul##f(Complex a, Complex b) {                                        \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                       \
    }                                                                                              \
    static inline Complex cuCfma##f(Complex a, Complex b, Complex c) {                             \
        return cuCadd##f(cuCmul##f(a, b), c);                                                      \
    }                                                                                              \
    /* Both sides are scaled by a power of two first, so that the square stays in range. */        \
    static inline Complex cuCdiv##f(Complex a, Complex b) {                                        \
        const Real scale = ldexp##f(1, ilogb##f(fmax##f(fabs##f(b.x), fabs##f(b.y))));             \
        const Complex top = make_##Complex(a.x / scale, a.y / scale);                              \
        const Complex bottom = make_##Complex(b.x / scale, b.y / scale);                           \
        const Complex product = cuCmul##f(top, cuConj##f(bottom));                                 \
        const Real square = bottom.x * bottom.x + bottom.y * bottom.y;                             \
        return make_##Complex(product.x / square, product.y / square);                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_COMPLEX(cuFloatComplex, float, f)
GPULAB_COMPLEX(cuDoubleComplex, double, )
#undef GPULAB_COMPLEX

static inline cuComplex make_cuComplex(float real, float imaginary) {
    return make_cuFloatComplex(real, imaginary);
}
static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
    return make_cuDoubleComplex(z.x, z.y);
}
static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return make_cuFloatComplex((float)z.x, (float)z.y);
}

GPULAB_BOTH_SIDES_END
