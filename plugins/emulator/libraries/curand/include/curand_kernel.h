// cuRAND's device side: its generators, and the distributions that are drawn from them.
#pragma once

#include "curand.h"
#include "gpulab_curand/mrg32k3a.h"
#include "gpulab_curand/philox.h"
#include "gpulab_curand/sobol.h"
#include "gpulab_curand/xorwow.h"

#include <emulator/special_functions.h>

GPULAB_BOTH_SIDES_BEGIN

using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;
using curandStateMRG32k3a_t = curandStateMRG32k3a;
using curandStateSobol32_t = curandStateSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandStateScrambledSobol32_t = curandStateScrambledSobol32;
using curandStateScrambledSobol64_t = curandStateScrambledSobol64;

namespace gpulab::emulator::random {

template <class State>
constexpr bool is_mrg = std::is_same_v<State, curandStateMRG32k3a>;
// Whether each value is made of one number. Pairs would spoil the evenness of a Sobol sequence.
template <class State>
constexpr bool maps_singly = requires { State::bits; };

// Two numbers make one with a double's 53 bits.
template <class State>
GPULAB_INLINE double fine_uniform(State* state) {
    const uint64_t low = curand(state);
    return static_cast<double>(low ^ uint64_t{curand(state)} << 21) * 0x1p-53 + 0x1p-54;
}

} // namespace gpulab::emulator::random

// Uniform numbers are above 0, and at most 1.
template <class State>
GPULAB_INLINE double curand_uniform_double(State* state) {
    if constexpr (gpulab::emulator::random::is_mrg<State>) {
        return gpulab::emulator::mrg::next(state) * 2.3283065498378288e-10;
    } else if constexpr (std::is_same_v<State, curandStateXORWOW>) {
        return gpulab::emulator::random::fine_uniform(state);
    } else if constexpr (sizeof(curand(state)) == 8) {
        return static_cast<double>(curand(state) >> 11) * 0x1p-53 + 0x1p-54;
    } else {
        return curand(state) * 0x1p-32 + 0x1p-32;
    }
}

template <class State>
GPULAB_INLINE float curand_uniform(State* state) {
    if constexpr (gpulab::emulator::random::is_mrg<State>) {
        return static_cast<float>(curand_uniform_double(state));
    } else {
        return static_cast<float>(curand(state) >> (8 * sizeof(curand(state)) - 32)) * 0x1p-32F +
               0x1p-33F;
    }
}

// The Box-Muller transform makes two normal numbers of two uniform ones.
template <class State>
GPULAB_INLINE float2 curand_normal2(State* state) {
    const float radius = sqrtf(-2 * logf(curand_uniform(state)));
    const float angle = 2 * static_cast<float>(M_PI) * curand_uniform(state);
    return {radius * sinf(angle), radius * cosf(angle)};
}

template <class State>
GPULAB_INLINE double2 curand_normal2_double(State* state) {
    using namespace gpulab::emulator::random;
    const double first = is_mrg<State> ? curand_uniform_double(state) : fine_uniform(state);
    const double second = is_mrg<State> ? curand_uniform_double(state) : fine_uniform(state);
    const double radius = sqrt(-2 * log(first));
    return {radius * sinpi(2 * second), radius * cospi(2 * second)};
}

template <class State>
GPULAB_INLINE float2 curand_log_normal2(State* state, float mean, float deviation) {
    const float2 pair = curand_normal2(state);
    return {expf(mean + deviation * pair.x), expf(mean + deviation * pair.y)};
}
template <class State>
GPULAB_INLINE double2 curand_log_normal2_double(State* state, double mean, double deviation) {
    const double2 pair = curand_normal2_double(state);
    return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};
}

namespace gpulab::emulator::random {

// Of a 64-bit point, a float takes the first 32 bits and a double the first 53.
template <class T, class State>
GPULAB_INLINE T normal_from_point(State* state) {
    constexpr int bits = std::is_same_v<T, float> || State::bits == 32 ? 32 : 53;
    const auto point = curand(state), mirrored = ~point;
    const auto nearer = (point < mirrored ? point : mirrored) >> (State::bits - bits);
    const double tail = ldexp(static_cast<double>(nearer) + 0.5, -bits);
    return static_cast<T>(point < mirrored ? normcdfinv(tail) : -normcdfinv(tail));
}

// The second of a pair is kept for the next call of the same `kind`.
template <class T, class State, class Shape>
GPULAB_INLINE T one_of_pair(State* state, int kind, Shape shape) {
    const auto take = [&](int& kept_kind, T& kept, auto draw_pair) {
        if (kept_kind == kind) {
            kept_kind = 0;
            return kept;
        }
        const auto pair = draw_pair(state);
        kept_kind = kind;
        kept = shape(pair.y);
        return shape(pair.x);
    };
    if constexpr (maps_singly<State>) {
        return shape(normal_from_point<T>(state));
    } else if constexpr (std::is_same_v<T, float>) {
        return take(state->boxmuller_flag, state->boxmuller_extra,
                    [](State* from) { return curand_normal2(from); });
    } else {
        return take(state->boxmuller_flag_double, state->boxmuller_extra_double,
                    [](State* from) { return curand_normal2_double(from); });
    }
}

// The normal distribution stands in for a Poisson distribution with a large mean.
GPULAB_INLINE unsigned poisson_from_normal(double normal, double lambda) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sum is far above 0
    return static_cast<unsigned>(sqrt(lambda) * normal + lambda + 0.5);
}

// The first count at which the chances add up to one uniform number.
template <class State>
GPULAB_INLINE unsigned poisson_from_point(State* state, double lambda) {
    const auto point = curand(state);
    double rest = ldexp(static_cast<double>(point) + 0.5, -static_cast<int>(8 * sizeof point));
    if (lambda >= 1000) {
        return poisson_from_normal(normcdfinv(fmax(rest, 0x1p-54)), lambda);
    }
    unsigned count = 0;
    // A double cannot hold exp(-1000), so a chance is kept as two factors.
    const double root = exp(-lambda / 2);
    for (double other = root; rest > root * other && other > 0;) {
        rest -= root * other;
        other *= lambda / ++count;
    }
    return count;
}

} // namespace gpulab::emulator::random

template <class State>
GPULAB_INLINE float curand_normal(State* state) {
    return gpulab::emulator::random::one_of_pair<float>(state, 1, [](float z) { return z; });
}
template <class State>
GPULAB_INLINE double curand_normal_double(State* state) {
    return gpulab::emulator::random::one_of_pair<double>(state, 1, [](double z) { return z; });
}
template <class State>
GPULAB_INLINE float curand_log_normal(State* state, float mean, float deviation) {
    return gpulab::emulator::random::one_of_pair<float>(
        state, 2, [=](float z) { return expf(mean + deviation * z); });
}
template <class State>
GPULAB_INLINE double curand_log_normal_double(State* state, double mean, double deviation) {
    return gpulab::emulator::random::one_of_pair<double>(
        state, 2, [=](double z) { return exp(mean + deviation * z); });
}

template <class State>
GPULAB_INLINE unsigned curand_poisson(State* state, double lambda) {
    using namespace gpulab::emulator::random;
    if constexpr (maps_singly<State>) {
        return poisson_from_point(state, lambda);
    } else if (lambda > 4000) {
        return poisson_from_normal(curand_normal_double(state), lambda);
    } else if (lambda >= 64) {
        // There cuRAND accepts or rejects each guess by the GPU's approximate logarithms.
        gpulab_emulator_other_numbers("cuRAND's curand_poisson for a mean from 64 to 4,000");
        return poisson_from_point(state, lambda);
    } else {
        // Knuth's method: how many uniform factors leave exp(lambda) above 1.
        unsigned count = 0;
        for (float product = expf(static_cast<float>(lambda));
             (product *= curand_uniform(state)) > 1;) {
            ++count;
        }
        return count;
    }
}

// Philox alone has these.
GPULAB_INLINE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
    return {curand_uniform(state), curand_uniform(state), curand_uniform(state),
            curand_uniform(state)};
}
GPULAB_INLINE double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
    return {gpulab::emulator::random::fine_uniform(state),
            gpulab::emulator::random::fine_uniform(state)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): Four is a type
#define GPULAB_TWO_PAIRS(Four, name, pair, ...)                                                    \
    GPULAB_INLINE Four name(curandStatePhilox4_32_10* state __VA_OPT__(, ) __VA_ARGS__) {          \
        const auto first = pair, second = pair;                                                    \
        return {first.x, first.y, second.x, second.y};                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
GPULAB_TWO_PAIRS(double4, curand_uniform4_double, curand_uniform2_double(state))
GPULAB_TWO_PAIRS(float4, curand_normal4, curand_normal2(state))
GPULAB_TWO_PAIRS(double4, curand_normal4_double, curand_normal2_double(state))
GPULAB_TWO_PAIRS(float4, curand_log_normal4, curand_log_normal2(state, mean, deviation), float mean,
                 float deviation)
GPULAB_TWO_PAIRS(double4, curand_log_normal4_double,
                 curand_log_normal2_double(state, mean, deviation), double mean, double deviation)
#undef GPULAB_TWO_PAIRS

GPULAB_INLINE uint4 curand_poisson4(curandStatePhilox4_32_10* state, double lambda) {
    if (lambda <= 4000) {
        return {curand_poisson(state, lambda), curand_poisson(state, lambda),
                curand_poisson(state, lambda), curand_poisson(state, lambda)};
    }
    using gpulab::emulator::random::poisson_from_normal;
    const double4 four = curand_normal4_double(state);
    return {poisson_from_normal(four.x, lambda), poisson_from_normal(four.y, lambda),
            poisson_from_normal(four.z, lambda), poisson_from_normal(four.w, lambda)};
}

GPULAB_BOTH_SIDES_END
