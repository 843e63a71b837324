// Which state gives each element of an array. cuRAND fixes these orders, whatever the GPU.
//
// A `draw` takes a pointer to any state, and returns one value or a std::array of two.
#pragma once

#include <curand_kernel.h>

#include <array>
#include <cstring>
#include <vector>

namespace gpulab::curand_library {

template <class Drawn>
constexpr std::size_t count_of = std::is_arithmetic_v<Drawn> ? 1 : 2;

struct Position {
    unsigned long long seed = 0;
    unsigned long long offset = 0;
    bool operator==(const Position&) const = default;
};

// XORWOW and MRG32k3a: `threads` subsequences take turns, and the offset counts turns.
template <class State, std::size_t threads>
class TakingTurns {
public:
    template <class T, class Draw>
    void fill(Position& position, T* out, std::size_t count, Draw draw) {
        if (next_ != position) {
            states_.clear();
        }
        if (states_.empty()) {
            first_ = position.offset;
        }
        for (T* const end = out + count; out < end; ++position.offset) {
            const std::size_t turn = (position.offset - first_) % threads;
            if (turn == states_.size()) {
                curand_init(position.seed, position.offset % threads, position.offset / threads,
                            &states_.emplace_back());
            }
            const auto values = draw(&states_[turn]);
            std::memcpy(out, &values, sizeof values);
            out += count_of<decltype(draw(&states_[turn]))>;
        }
        next_ = position;
    }

private:
    std::vector<State> states_; // in the order of their first turns
    unsigned long long first_ = 0;
    Position next_;
};

// Philox: 65,536 subsequences give four values each in turn, and the offset counts values.
class FoursInTurn {
public:
    template <class T, class Draw>
    void fill(Position& position, T* out, std::size_t count, Draw draw) {
        if (next_ != position || wide_turns_.empty()) {
            wide_turns_.assign(threads, 0);
        }
        for (T* const end = out + count; out < end;) {
            const unsigned long long turn = position.offset / 4;
            unsigned& wide_turns = wide_turns_[turn % threads];
            curandStatePhilox4_32_10 state;
            curand_init(position.seed, turn % threads, 4 * (turn / threads + wide_turns), &state);
            T four[4];
            for (std::size_t at = 0; at < 4; at += count_of<decltype(draw(&state))>) {
                const auto values = draw(&state);
                std::memcpy(four + at, &values, sizeof values);
            }
            for (; out < end && position.offset / 4 == turn; ++position.offset) {
                *out++ = four[position.offset % 4];
            }
            wide_turns += sizeof(T) == 8 && position.offset % 4 == 0 ? 1 : 0;
        }
        next_ = position;
    }

private:
    static constexpr std::size_t threads = 65536;
    std::vector<unsigned> wide_turns_; // of doubles, which use up twice as many numbers
    Position next_;
};

// Sobol: all of the first dimension, then all of the second. The offset counts points.
template <class Word, class T, class Draw>
void fill_from_sobol(Position& position, bool scrambled, std::size_t dimensions, T* out,
                     std::size_t count, Draw draw) {
    Word(*directions)[8 * sizeof(Word)] = nullptr;
    Word* constants = nullptr;
    if constexpr (sizeof(Word) == 4) {
        curandGetDirectionVectors32(&directions, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
        curandGetScrambleConstants32(&constants);
    } else {
        curandGetDirectionVectors64(&directions, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
        curandGetScrambleConstants64(&constants);
    }
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
        emulator::Sobol<Word, true> state;
        curand_init(directions[dimension], scrambled ? constants[dimension] : 0, position.offset,
                    &state);
        for (std::size_t point = 0; point < count / dimensions; ++point) {
            *out++ = draw(&state);
        }
    }
    position.offset += count / dimensions;
}

} // namespace gpulab::curand_library
