// CUB's iterators, allocator and error macros.
#pragma once

#include "types.h"

#include <iterator>

namespace cub {
namespace detail {

// An iterator whose values are computed, by Self::value_at(index).
template <class Self, class T>
class ComputedIterator {
public:
    using value_type = T;
    using reference = T;
    using pointer = const T*;
    using difference_type = ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;

    T operator[](ptrdiff_t offset) const {
        return static_cast<const Self&>(*this).value_at(index_ + offset);
    }
    T operator*() const { return (*this)[0]; }
    Self& operator+=(ptrdiff_t offset) {
        index_ += offset;
        return static_cast<Self&>(*this);
    }
    Self& operator++() { return *this += 1; }
    Self operator++(int) { return ++*this - 1; }
    Self operator+(ptrdiff_t offset) const {
        return Self(static_cast<const Self&>(*this)) += offset;
    }
    Self operator-(ptrdiff_t offset) const { return *this + -offset; }
    ptrdiff_t operator-(const ComputedIterator& other) const { return index_ - other.index_; }
    bool operator==(const ComputedIterator&) const = default;

private:
    ptrdiff_t index_ = 0;
};

} // namespace detail

template <class T, class Offset = ptrdiff_t>
struct CountingInputIterator : detail::ComputedIterator<CountingInputIterator<T, Offset>, T> {
    T first;
    CountingInputIterator(T from) : first(from) {}
    T value_at(ptrdiff_t index) const { return static_cast<T>(first + index); }
};

template <class T, class Offset = ptrdiff_t>
struct ConstantInputIterator : detail::ComputedIterator<ConstantInputIterator<T, Offset>, T> {
    T value;
    ConstantInputIterator(T always) : value(always) {}
    T value_at(ptrdiff_t) const { return value; }
};

template <class T, class Transform, class In, class Offset = ptrdiff_t>
struct TransformInputIterator
    : detail::ComputedIterator<TransformInputIterator<T, Transform, In, Offset>, T> {
    In in;
    mutable Transform transform;
    TransformInputIterator(In from, Transform by) : in(from), transform(by) {}
    T value_at(ptrdiff_t index) const { return transform(in[index]); }
};

// It caches nothing, so that the use of a freed block is found.
struct CachingDeviceAllocator {
    template <class... Settings>
    explicit CachingDeviceAllocator(Settings...) {}

    GPULAB_INLINE cudaError_t DeviceAllocate(void** memory, size_t bytes, cudaStream_t = nullptr) {
        return cudaMalloc(memory, bytes);
    }
    GPULAB_INLINE cudaError_t DeviceFree(void* memory) { return cudaFree(memory); }
    cudaError_t FreeAllCached() { return cudaSuccess; }
};

inline unsigned LaneId() {
    return gpulab::emulator::lane();
}

template <class A, class B>
constexpr A DivideAndRoundUp(A a, B b) {
    return static_cast<A>(a / b + (a % b != 0));
}

inline cudaError_t Debug(cudaError_t error, const char* file, int line) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s:%d: CUDA error %d: %s\n", file, line, error, cudaGetErrorString(error));
    }
    return error;
}

} // namespace cub

#define CubDebug(call) cub::Debug(static_cast<cudaError_t>(call), __FILE__, __LINE__)
#define CubDebugExit(call)                                                                         \
    if (CubDebug(call)) {                                                                          \
        exit(1);                                                                                   \
    }
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
