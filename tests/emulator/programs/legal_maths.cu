// Maths functions stay within the errors that CUDA's programming guide gives for them.
#include "example.h"

#include <cmath>
#include <vector>

namespace {

constexpr int count = 4096;
constexpr long double pi = 3.141592653589793238462643383279502884L;

template <class T, class Function>
__global__ void apply(T* values) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = Function()(values[i]);
}

// The error is the number of values of T between the result and the correctly rounded one.
template <class T, class Function>
void expect_within(const char* name, int last_places, T low, T high,
                   long double (*exact)(long double)) {
    std::vector<T> inputs(count), results(count);
    for (int i = 0; i < count; ++i) {
        inputs[i] = low + (high - low) * (i + T(0.37)) / count;
    }
    const Array<T> values(count);
    EXPECT_OK(cudaMemcpy(values.data(), inputs.data(), count * sizeof(T), cudaMemcpyDefault));
    apply<T, Function><<<count / 256, 256>>>(values.data());
    EXPECT_OK(cudaMemcpy(results.data(), values.data(), count * sizeof(T), cudaMemcpyDefault));
    for (int i = 0; i < count; ++i) {
        T nearest = exact(inputs[i]);
        for (int step = 0; step < last_places; ++step) {
            nearest = std::nextafter(nearest, results[i]);
        }
        if (nearest != results[i]) {
            std::fprintf(stderr, "%s(%.17g) is %.17g\n", name, double(inputs[i]),
                         double(results[i]));
        }
        EXPECT(nearest == results[i]);
    }
}

long double exact_erfinv(long double y) {
    long double x = 0;
    for (int step = 0; step < 40; ++step) {
        x -= (erfl(x) - y) * sqrtl(pi) / 2 * expl(x * x);
    }
    return x;
}

} // namespace

#define MATHS(name, for_float, for_double, low, high, exact)                                       \
    struct Call_##name {                                                                           \
        __device__ float operator()(float x) const {                                               \
            return name##f(x);                                                                     \
        }                                                                                          \
        __device__ double operator()(double x) const {                                             \
            return name(x);                                                                        \
        }                                                                                          \
    };                                                                                             \
    EXAMPLE(error_of_##name) {                                                                     \
        const auto reference = [](long double x) -> long double { return exact; };                 \
        expect_within<float, Call_##name>(#name "f", for_float, low, high, reference);             \
        expect_within<double, Call_##name>(#name, for_double, low, high, reference);               \
    }

MATHS(sqrt, 0, 1, 0, 1000000.0, sqrtl(x))
MATHS(rsqrt, 2, 1, 0, 1000000.0, 1 / sqrtl(x))
MATHS(cbrt, 1, 1, -999, 999, cbrtl(x))
MATHS(rcbrt, 1, 1, 1, 999, 1 / cbrtl(x))
MATHS(exp, 2, 1, -80, 80, expl(x))
MATHS(exp2, 2, 1, -120, 120, exp2l(x))
MATHS(exp10, 2, 1, -30, 30, exp10l(x))
MATHS(expm1, 1, 1, -3, 3, expm1l(x))
MATHS(log, 1, 1, 0, 9, logl(x))
MATHS(log2, 1, 1, 0, 9, log2l(x))
MATHS(log10, 2, 1, 0, 9, log10l(x))
MATHS(log1p, 1, 1, -1, 9, log1pl(x))
MATHS(sin, 2, 2, -999, 999, sinl(x))
MATHS(cos, 2, 2, -999, 999, cosl(x))
MATHS(tan, 4, 2, -999, 999, tanl(x))
MATHS(sinpi, 1, 2, -0.9, 0.9, sinl(pi* x))
MATHS(cospi, 1, 2, -0.45, 0.45, cosl(pi* x))
MATHS(asin, 2, 2, -1, 1, asinl(x))
MATHS(acos, 2, 2, -1, 1, acosl(x))
MATHS(atan, 2, 2, -9, 9, atanl(x))
MATHS(sinh, 3, 2, -9, 9, sinhl(x))
MATHS(cosh, 2, 1, -9, 9, coshl(x))
MATHS(tanh, 2, 1, -3, 3, tanhl(x))
MATHS(asinh, 3, 3, -9, 9, asinhl(x))
MATHS(acosh, 4, 3, 1, 9, acoshl(x))
MATHS(atanh, 3, 2, -1, 1, atanhl(x))
MATHS(erf, 2, 2, -3, 3, erfl(x))
MATHS(erfc, 4, 5, -3, 8, erfcl(x))
MATHS(erfinv, 2, 5, -0.99, 0.99, exact_erfinv(x))
MATHS(erfcx, 4, 4, -3, 20, expl(x* x) * erfcl(x))
MATHS(normcdf, 5, 5, -8, 4, erfcl(-x / sqrtl(2)) / 2)
MATHS(tgamma, 5, 10, 0, 30, tgammal(x))
MATHS(lgamma, 6, 4, 3, 99, lgammal(x))
