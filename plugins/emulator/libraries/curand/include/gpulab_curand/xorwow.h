// XORWOW, from Marsaglia's "Xorshift RNGs" (2003): 160 bits of xorshift, plus a counter.
#pragma once

#include <cuda_runtime.h>

#include <initializer_list>

GPULAB_BOTH_SIDES_BEGIN

struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};

// A step is a linear map T on 160 bits, so n steps are p(T), where p is x^n modulo T's
// characteristic polynomial.
namespace gpulab::emulator::xorwow {

// A state, or a polynomial of degree under 160.
struct Bits {
    unsigned a, b, c, d, e;
};

GPULAB_INLINE Bits step(Bits s) {
    const unsigned t = s.a ^ s.a >> 2;
    return {s.b, s.c, s.d, s.e, s.e ^ s.e << 4 ^ t ^ t << 1};
}

constexpr Bits powers[] = {
#include "xorwow_powers.inc"
};

// p(T) applied to a state.
inline Bits apply(Bits p, Bits state) {
    Bits sum = {};
    for (unsigned word : {p.a, p.b, p.c, p.d, p.e}) {
        for (int power = 0; power < 32; ++power, word /= 2, state = step(state)) {
            sum = word % 2 != 0 ? Bits{sum.a ^ state.a, sum.b ^ state.b, sum.c ^ state.c,
                                       sum.d ^ state.d, sum.e ^ state.e}
                                : sum;
        }
    }
    return sum;
}

// Takes count * 2^log2_unit steps.
template <int log2_unit>
Bits jump(Bits state, unsigned long long count) {
    for (int place = log2_unit; count != 0; ++place, count /= 2) {
        state = count % 2 != 0 ? apply(powers[place], state) : state;
    }
    return state;
}

GPULAB_INLINE Bits bits_of(const curandStateXORWOW* state) {
    return {state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]};
}

GPULAB_INLINE void set_bits(curandStateXORWOW* state, Bits bits) {
    state->v[0] = bits.a;
    state->v[1] = bits.b;
    state->v[2] = bits.c;
    state->v[3] = bits.d;
    state->v[4] = bits.e;
}

constexpr unsigned counter_step = 362437;

} // namespace gpulab::emulator::xorwow

GPULAB_INLINE unsigned curand(curandStateXORWOW* state) {
    using namespace gpulab::emulator::xorwow;
    const Bits next = step(bits_of(state));
    set_bits(state, next);
    return next.e + (state->d += counter_step);
}

GPULAB_INLINE void skipahead(unsigned long long count, curandStateXORWOW* state) {
    using namespace gpulab::emulator::xorwow;
    set_bits(state, jump<0>(bits_of(state), count));
    state->d += counter_step * static_cast<unsigned>(count);
}

GPULAB_INLINE void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
    using namespace gpulab::emulator::xorwow;
    set_bits(state, jump<67>(bits_of(state), count));
}

// Marsaglia's starting values, mixed with the seed by cuRAND's constants.
GPULAB_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStateXORWOW* state) {
    const unsigned low = 1099087573U * (static_cast<unsigned>(seed) ^ 0xaad26b49U);
    const unsigned high = 2591861531U * (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefddU);
    curandStateXORWOW fresh = {
        6615241 + low + high,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        0,
        0,
        0,
        0};
    skipahead_sequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

GPULAB_BOTH_SIDES_END
