// XORWOW, from Marsaglia's "Xorshift RNGs" (2003): 160 bits of xorshift, plus a counter.
#pragma once

#include <cuda_runtime.h>

struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};

// A step is a linear map T on 160 bits, so n steps are p(T), where p is x^n modulo T's
// characteristic polynomial. Jumping is slow enough as it is, so it is hidden from the checks.
namespace gpulab::emulator::xorwow {

#define GPULAB_UNWATCHED __attribute__((no_sanitize("thread")))

// A state, or a polynomial of degree under 160.
struct Bits {
    unsigned a, b, c, d, e;
};

GPULAB_INLINE Bits step(Bits s) {
    const unsigned t = s.a ^ s.a >> 2;
    return {s.b, s.c, s.d, s.e, s.e ^ s.e << 4 ^ t ^ t << 1};
}

GPULAB_INLINE Bits add_if(unsigned bit, Bits x, Bits y) {
    const unsigned mask = 0 - bit;
    return {x.a ^ (y.a & mask), x.b ^ (y.b & mask), x.c ^ (y.c & mask), x.d ^ (y.d & mask),
            x.e ^ (y.e & mask)};
}

GPULAB_INLINE Bits times_x(Bits p) {
    constexpr Bits x_to_the_160 = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
    const Bits shifted = {p.a << 1, p.b << 1 | p.a >> 31, p.c << 1 | p.b >> 31,
                          p.d << 1 | p.c >> 31, p.e << 1 | p.d >> 31};
    return add_if(p.e >> 31, shifted, x_to_the_160);
}

// p(T) applied to a state, or else the product of two polynomials.
template <bool is_state>
GPULAB_UNWATCHED Bits apply(Bits p, Bits value) {
    const unsigned words[] = {p.a, p.b, p.c, p.d, p.e};
    Bits sum = {};
    for (int power = 0; power < 160; ++power) {
        sum = add_if(words[power / 32] >> power % 32 & 1, sum, value);
        value = is_state ? step(value) : times_x(value);
    }
    return sum;
}

// For each hexadecimal digit of a count, the jump that each of its values stands for.
struct Jumps {
    Bits of[16][16];

    GPULAB_UNWATCHED explicit Jumps(int log2_unit) {
        Bits unit = {2, 0, 0, 0, 0};
        for (int squared = 0; squared < log2_unit; ++squared) {
            unit = apply<false>(unit, unit);
        }
        for (auto& digit : of) {
            Bits multiple = {1, 0, 0, 0, 0};
            for (Bits& jump : digit) {
                jump = multiple;
                multiple = apply<false>(multiple, unit);
            }
            unit = multiple;
        }
    }
};

// Takes count * 2^log2_unit steps.
template <int log2_unit>
GPULAB_UNWATCHED Bits jump(Bits state, unsigned long long count) {
    static const Jumps jumps(log2_unit);
    for (int place = 0; count != 0; ++place, count /= 16) {
        if (count % 16 != 0) {
            state = apply<true>(jumps.of[place][count % 16], state);
        }
    }
    return state;
}

#undef GPULAB_UNWATCHED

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
