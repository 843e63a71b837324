// One dimension of a Sobol sequence. Point i is the exclusive or of the direction numbers that the
// Gray code of i picks out.
#pragma once

#include <cuda_runtime.h>

GPULAB_BOTH_SIDES_BEGIN

namespace gpulab::emulator {

template <class Word, bool scrambled>
struct Sobol {
    static constexpr int bits = 8 * sizeof(Word);
    Word i, x, c; // the index, the point, and the scrambling constant
    Word direction_vectors[bits];
};

// Stands in the place of the first direction number, which is one half in every dimension.
template <class Word>
constexpr Word mark_of_repeated_dimension = Word{1} << (8 * sizeof(Word) - 1) | 1;

} // namespace gpulab::emulator

using curandStateSobol32 = gpulab::emulator::Sobol<unsigned, false>;
using curandStateSobol64 = gpulab::emulator::Sobol<unsigned long long, false>;
using curandStateScrambledSobol32 = gpulab::emulator::Sobol<unsigned, true>;
using curandStateScrambledSobol64 = gpulab::emulator::Sobol<unsigned long long, true>;

template <class Word, bool scrambled>
GPULAB_INLINE void skipahead(std::type_identity_t<Word> count,
                             gpulab::emulator::Sobol<Word, scrambled>* state) {
    const Word moved = state->i ^ (state->i + count);
    state->i += count;
    for (Word changed = moved ^ moved >> 1; changed != 0; changed &= changed - 1) {
        state->x ^= state->direction_vectors[__builtin_ctzll(changed)];
    }
}

template <class Word, bool scrambled>
GPULAB_INLINE Word curand(gpulab::emulator::Sobol<Word, scrambled>* state) {
    const Word point = state->x;
    skipahead(1, state);
    return point;
}

template <class Word, bool scrambled>
GPULAB_INLINE void curand_init(const Word* directions, std::type_identity_t<Word> scramble,
                               std::type_identity_t<Word> offset,
                               gpulab::emulator::Sobol<Word, scrambled>* state) {
    if (directions[0] == gpulab::emulator::mark_of_repeated_dimension<Word>) {
        gpulab_emulator_other_numbers("Sobol dimensions after the first 3,667");
    }
    state->i = 0;
    state->x = state->c = scramble;
    for (int bit = 0; bit < state->bits; ++bit) {
        state->direction_vectors[bit] = directions[bit];
    }
    skipahead(offset, state);
}

template <class Word>
GPULAB_INLINE void curand_init(const Word* directions, std::type_identity_t<Word> offset,
                               gpulab::emulator::Sobol<Word, false>* state) {
    curand_init(directions, 0, offset, state);
}

GPULAB_BOTH_SIDES_END
