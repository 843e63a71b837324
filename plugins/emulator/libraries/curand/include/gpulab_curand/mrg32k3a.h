// MRG32k3a, from L'Ecuyer's "Good parameters and implementations for combined multiple recursive
// random number generators" (1999): the difference of two recurrences of order 3.
#pragma once

#include <cuda_runtime.h>

GPULAB_BOTH_SIDES_BEGIN

struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};

namespace gpulab::emulator::mrg {

// x[n + 3] = (c0 x[n] + c1 x[n + 1] + c2 x[n + 2]) mod m
template <uint64_t m, uint64_t c0, uint64_t c1, uint64_t c2>
struct Recurrence {
    static constexpr uint64_t modulus = m;

    // Three terms in a row, or a polynomial modulo the characteristic one.
    struct Triple {
        uint64_t a, b, c;
    };

    static GPULAB_INLINE uint64_t dot(Triple x, Triple y) {
        return (x.a * y.a % m + x.b * y.b % m + x.c * y.c % m) % m;
    }
    static GPULAB_INLINE Triple step(Triple x) { return {x.b, x.c, dot(x, {c0, c1, c2})}; }
    static GPULAB_INLINE Triple times_x(Triple p) {
        return {p.c * c0 % m, (p.a + p.c * c1) % m, (p.b + p.c * c2) % m};
    }
    static GPULAB_INLINE Triple multiply(Triple p, Triple q) {
        const Triple r = times_x(q), s = times_x(r);
        return {dot(p, {q.a, r.a, s.a}), dot(p, {q.b, r.b, s.b}), dot(p, {q.c, r.c, s.c})};
    }

    // Takes count * 2^log2_unit steps, by applying that power of x.
    static Triple jump(Triple x, uint64_t count, int log2_unit) {
        Triple power = {1, 0, 0}, square = {0, 1, 0};
        for (int place = 0; count != 0; ++place, square = multiply(square, square)) {
            if (place >= log2_unit) {
                power = count % 2 != 0 ? multiply(power, square) : power;
                count /= 2;
            }
        }
        return {dot(power, x), dot(power, step(x)), dot(power, step(step(x)))};
    }

    static GPULAB_INLINE void skip(unsigned* terms, uint64_t count, int log2_unit) {
        const Triple old = {terms[0], terms[1], terms[2]};
        const Triple next = count == 1 && log2_unit == 0 ? step(old) : jump(old, count, log2_unit);
        terms[0] = next.a;
        terms[1] = next.b;
        terms[2] = next.c;
    }
};

using First = Recurrence<4294967087, 4294967087 - 810728, 1403580, 0>;
using Second = Recurrence<4294944443, 4294944443 - 1370589, 0, 527612>;

GPULAB_INLINE void skip(curandStateMRG32k3a* state, uint64_t count, int log2_unit) {
    First::skip(state->s1, count, log2_unit);
    Second::skip(state->s2, count, log2_unit);
}

// From 1 to the first modulus.
GPULAB_INLINE double next(curandStateMRG32k3a* state) {
    skip(state, 1, 0);
    const unsigned a = state->s1[2], b = state->s2[2];
    return static_cast<double>(a > b ? a - b : First::modulus + a - b);
}

} // namespace gpulab::emulator::mrg

GPULAB_INLINE unsigned curand(curandStateMRG32k3a* state) {
    return static_cast<unsigned>(gpulab::emulator::mrg::next(state) * 1.000000048662);
}
GPULAB_INLINE void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
    gpulab::emulator::mrg::skip(state, count, 0);
}
GPULAB_INLINE void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
    gpulab::emulator::mrg::skip(state, count, 76);
}
GPULAB_INLINE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
    gpulab::emulator::mrg::skip(state, count, 127);
}

GPULAB_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStateMRG32k3a* state) {
    using namespace gpulab::emulator::mrg;
    const uint64_t factors[] = {seed == 0 ? 1 : (seed & 0xffffffff) ^ 0x55555555,
                                seed == 0 ? 1 : seed >> 32 ^ 0xaaaaaaaa};
    curandStateMRG32k3a fresh = {};
    for (int term = 0; term < 3; ++term) {
        fresh.s1[term] = 12345 * factors[term % 2] % First::modulus;
        fresh.s2[term] = 12345 * factors[1 - term % 2] % Second::modulus;
    }
    skipahead_subsequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

GPULAB_BOTH_SIDES_END
