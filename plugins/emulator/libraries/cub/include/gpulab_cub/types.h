// The small types and operators that CUB's algorithms share.
#pragma once

#include <cuda/functional>
#include <cuda/std/limits>
#include <cuda_runtime.h>
#include <emulator/integers.h>
#include <emulator/sync.h>

#include <concepts>
#include <limits>
#include <type_traits>

#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 8
#define CUB_SUBMINOR_VERSION 0
#define CUB_VERSION 200800

namespace cub {

struct NullType {};

template <class K, class V>
struct KeyValuePair {
    using Key = K;
    using Value = V;
    Key key;
    Value value;

    KeyValuePair() = default;
    KeyValuePair(const Key& first, const Value& second) : key(first), value(second) {}
    bool operator==(const KeyValuePair&) const = default;
};

// Room for a T, with no constructor, as a __shared__ variable needs.
template <class T>
struct Uninitialized {
    alignas(T) unsigned char storage[sizeof(T)];
    T& Alias() { return reinterpret_cast<T&>(storage); }
};

template <class T>
struct DoubleBuffer {
    T* d_buffers[2] = {};
    int selector = 0;

    DoubleBuffer() = default;
    DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
    T* Current() const { return d_buffers[selector]; }
    T* Alternate() const { return d_buffers[1 - selector]; }
};

#define GPULAB_OPERATOR(Name, expression)                                                          \
    struct Name {                                                                                  \
        template <class A, class B>                                                                \
        constexpr auto operator()(const A& a, const B& b) const {                                  \
            return expression;                                                                     \
        }                                                                                          \
    };
GPULAB_OPERATOR(Sum, a + b)
GPULAB_OPERATOR(Difference, a - b)
GPULAB_OPERATOR(Max, a < b ? b : a)
GPULAB_OPERATOR(Min, b < a ? b : a)
GPULAB_OPERATOR(Equality, a == b)
GPULAB_OPERATOR(Inequality, a != b)
GPULAB_OPERATOR(ArgMax, b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a)
GPULAB_OPERATOR(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a)
#undef GPULAB_OPERATOR

namespace detail {

// The order of a radix sort: that of some of the bits of the keys, arranged to sort as unsigned.
struct RadixOrder {
    bool descends;
    int begin_bit;
    int end_bit;

    template <class Key>
    uint64_t digits(Key key) const {
        constexpr uint64_t sign = uint64_t{1} << (8 * sizeof(Key) - 1);
        uint64_t bits = gpulab::emulator::to_bits(key);
        if constexpr (!std::is_integral_v<Key>) {
            bits = bits > sign ? ~bits : bits | sign; // -0 counts as 0
        } else if constexpr (std::is_signed_v<Key>) {
            bits ^= sign;
        }
        return end_bit > begin_bit ? bits << (64 - end_bit) >> (64 - end_bit + begin_bit) : 0;
    }

    template <class Key>
    bool operator()(const Key& a, const Key& b) const {
        return descends ? digits(b) < digits(a) : digits(a) < digits(b);
    }
};

// What a block's algorithm holds: the caller's storage, or else some of its own. The functions that
// touch it are inlined, so that a finding names the caller's line.
template <class Storage>
class BlockAlgorithm {
public:
    struct TempStorage : Uninitialized<Storage> {};

    BlockAlgorithm() : storage_(own_storage().Alias()) {}
    BlockAlgorithm(TempStorage& storage) : storage_(storage.Alias()) {}

protected:
    static int rank() { return static_cast<int>(gpulab::emulator::thread_rank()); }
    Storage& storage_;

private:
    static TempStorage& own_storage() {
        static __shared__ TempStorage storage;
        return storage;
    }
};

} // namespace detail
} // namespace cub
