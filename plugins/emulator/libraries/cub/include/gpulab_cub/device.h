// How the algorithms for the whole device run: on the host, as one piece of the stream's work. They
// are compiled with the program, so their loads and stores are checked for bounds.
#pragma once

#include "types.h"

#include <emulator/library.h>

#include <iterator>

namespace cub::detail {

// The temporary storage of a call: with no memory, the call only asks how much it needs.
struct Scratch {
    void* memory;
    size_t& bytes;
};

// The work needs no storage, but asks for some as on a GPU, so that a missing step shows here too.
template <class Work>
GPULAB_INLINE cudaError_t run(Scratch scratch, cudaStream_t stream, const char* name, Work work) {
    constexpr size_t needed = 256;
    if (scratch.memory == nullptr) {
        scratch.bytes = needed;
        return cudaSuccess;
    }
    if (scratch.bytes < needed) {
        return cudaErrorInvalidValue;
    }
    return gpulab::emulator::library_call(stream, name, [memory = scratch.memory, work]() mutable {
        if (gpulab::emulator::writes(memory, needed)) {
            work();
        }
    });
}

using Count = long long;

template <class Iterator>
using ValueOf = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

// What an output holds. One that discards or transforms may not say.
template <class Out, class Fallback>
using OutputOf = std::conditional_t<std::is_pointer_v<Out>, ValueOf<Out>, Fallback>;

template <class Iterator>
ValueOf<Iterator> at(Iterator values, Count index) {
    // The host may read its own memory, so a pointer to that has to be refused here.
    if constexpr (std::is_pointer_v<Iterator>) {
        if (index == 0) {
            gpulab::emulator::reads(values, sizeof *values);
        }
    }
    return values[index];
}

// Combines get(first) to get(last - 1) as a tree, as a GPU does. Floats would lose digits in a row.
template <class T, class Get, class Combine>
T fold(Get& get, Count first, Count last, Combine& combine) {
    if (last - first > 8) {
        const Count middle = first + (last - first) / 2;
        const T left = fold<T>(get, first, middle, combine);
        return combine(left, fold<T>(get, middle, last, combine));
    }
    T total = get(first);
    while (++first < last) {
        total = combine(total, static_cast<T>(get(first)));
    }
    return total;
}

// Calls visit(first, last) for each run of equal keys.
template <class Keys, class Equal, class Visit>
void each_run(Keys keys, Count count, Equal equal, Visit visit) {
    for (Count first = 0, last = 1; last <= count; ++last) {
        if (last == count || !equal(at(keys, last - 1), at(keys, last))) {
            visit(first, last);
            first = last;
        }
    }
}

} // namespace cub::detail

// Every algorithm starts with the two arguments for its storage, and may end with a stream.
#define GPULAB_CUB(name, ...)                                                                      \
    static GPULAB_INLINE cudaError_t name(void* scratch, size_t& bytes, __VA_ARGS__,               \
                                          cudaStream_t stream = nullptr)
#define GPULAB_CUB_RUN(...)                                                                        \
    return detail::run({scratch, bytes}, stream, __func__, [=]() mutable { __VA_ARGS__; })
