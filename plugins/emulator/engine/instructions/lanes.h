// Makes a handler of a function of one lane's values.
#pragma once

#include "families.h"

#include "../vectorised.h"
#include "../warp.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace gpulab::emulator {

using hardware::for_each_lane;
using hardware::warp_size;

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

template <class T>
using LaneArray = std::array<T, warp_size>;

// Shifts by the lane would not vectorise on every processor.
template <class T>
constexpr LaneArray<T> lane_bits = [] {
    LaneArray<T> bits{};
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        bits[lane] = T{1} << lane;
    }
    return bits;
}();

constexpr LaneArray<u64> lane_numbers = [] {
    LaneArray<u64> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}();

// How a slot holds a T. Narrow integers are extended to 32 bits.
template <class T>
using Stored = std::conditional_t<(sizeof(T) < 4), u32, T>;

// As a last parameter, the op's mode.
struct Mode {
    u32 bits;
};

template <class T>
T lane_value(const Op& op, const Warp& warp, Slot slot, unsigned lane) {
    if constexpr (std::is_same_v<T, Mode>) {
        return {op.mode};
    } else if constexpr (std::is_same_v<T, bool>) {
        return (warp.predicate(slot) & lane_bits<u32>[lane]) != 0;
    } else {
        return static_cast<T>(warp.values<Stored<T>>(slot)[lane]);
    }
}

inline void set_predicate(Lanes& predicate, Lanes lanes, Lanes values) {
    predicate = (predicate & ~lanes) | (values & lanes);
}

// The other lanes may be on another path, which needs what they have there.
template <class T>
void set_lanes(void* to, Lanes lanes, const T* values) {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    LaneArray<Bits> bits;
    std::memcpy(bits.data(), values, sizeof bits);
    if (lanes != all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Bits old = static_cast<Bits*>(to)[lane];
            bits[lane] = (lanes & lane_bits<Bits>[lane]) != 0 ? bits[lane] : old;
        }
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        static_cast<Bits*>(to)[lane] = bits[lane];
    }
}

// The same value for every running lane.
template <class T>
const Op* give_all(const Op& op, Warp& warp, T value) {
    LaneArray<T> values;
    values.fill(value);
    set_lanes(warp.values<void>(op.slots[0]), warp.lanes, values.data());
    return &op + 1;
}

template <class Function, class Signature = decltype(&Function::operator())>
struct LaneFunction;

template <class Function, class Result, class... Parameters>
struct LaneFunction<Function, Result (Function::*)(Parameters...) const> {
    static Result at(const Op& op, const Warp& warp, unsigned lane) {
        return [&]<std::size_t... index>(std::index_sequence<index...>) {
            return Function()(lane_value<Parameters>(op, warp, op.slots[index + 1], lane)...);
        }(std::index_sequence_for<Parameters...>());
    }

    // Computing every lane, running or not, is what lets the compiler use vector instructions.
    static const Op* on_all(const Op& op, Warp& warp) {
        if constexpr (std::is_same_v<Result, bool>) {
            Lanes truths = 0;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                truths |= (0 - u32{at(op, warp, lane)}) & lane_bits<u32>[lane];
            }
            set_predicate(warp.predicate(op.slots[0]), warp.lanes, truths);
        } else {
            LaneArray<Stored<Result>> results;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                results[lane] = at(op, warp, lane); // NOLINT(bugprone-signed-char-misuse)
            }
            set_lanes(warp.values<void>(op.slots[0]), warp.lanes, results.data());
        }
        return &op + 1;
    }

    static const Op* on_running(const Op& op, Warp& warp) {
        for (Lanes left = warp.lanes; left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            if constexpr (std::is_same_v<Result, bool>) {
                set_predicate(warp.predicate(op.slots[0]), 1U << lane,
                              at(op, warp, lane) ? all_lanes : 0);
            } else {
                warp.values<Stored<Result>>(op.slots[0])[lane] =
                    at(op, warp, lane); // NOLINT(bugprone-signed-char-misuse)
            }
        }
        return &op + 1;
    }
};

// For a common instruction whose function is short, and safe on any values.
template <class Function>
Handler fast(Function /*function*/) {
    return vectorised<LaneFunction<Function>::on_all>();
}

// For any other.
template <class Function>
Handler slow(Function /*function*/) {
    return LaneFunction<Function>::on_running;
}

// These call `make(T{})` with the C++ type that stands for `type`, or throw Unknown.
template <class Make>
Handler for_unsigned(Type type, Make make) {
    require(type.is_integer() && type.parts == 1);
    return type.bits == 16   ? make(u16{})
           : type.bits == 32 ? make(u32{})
           : type.bits == 64 ? make(u64{})
                             : nullptr;
}

template <class Make>
Handler for_integer(Type type, Make make) {
    return for_unsigned(type, [&]<class T>(T value) {
        return type.is_signed() ? make(std::make_signed_t<T>{}) : make(value);
    });
}

template <class Make>
Handler for_float(Type type, Make make) {
    require(type.parts == 1);
    return type.is_float(32) ? make(float{}) : type.is_float(64) ? make(double{}) : nullptr;
}

template <class T>
constexpr unsigned bits_in = 8 * sizeof(T);

} // namespace gpulab::emulator
