// cuda::atomic and cuda::atomic_ref, over the emulator's atomics, whose scopes and orders the race
// check follows.
#pragma once

#include "standard.h"

#include <cuda_runtime.h>
#include <emulator/sync.h>

#include <atomic>
#include <climits>

namespace cuda {

enum thread_scope {
    thread_scope_system = 0,
    thread_scope_device = 1,
    thread_scope_block = 2,
    thread_scope_thread = 10
};

using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

} // namespace cuda

namespace gpulab::emulator {

constexpr Scope scope_of(cuda::thread_scope scope) {
    return scope == cuda::thread_scope_system   ? Scope::system
           : scope == cuda::thread_scope_device ? Scope::device
                                                : Scope::block;
}

// The operations on the value at Owner::address(). They are inlined, so that a finding names the
// caller's line.
template <class Owner, class T, cuda::thread_scope scope>
class AtomicOperations { // NOLINT(bugprone-crtp-constructor-accessibility): only for this header
    using Order = cuda::memory_order;
    static constexpr Order strict = cuda::memory_order_seq_cst;
    static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
                  "the emulator has atomics of 1, 2, 4 and 8 bytes");

public:
    using value_type = T;
    using difference_type = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;
    static constexpr bool is_always_lock_free = true;
    static constexpr size_t required_alignment = sizeof(T);
    bool is_lock_free() const { return true; }

    GPULAB_INLINE T load(Order order = strict) const {
        return atomic_load(place(), scope_of(scope), static_cast<int>(order));
    }
    GPULAB_INLINE operator T() const { return load(); }
    GPULAB_INLINE void store(T value, Order order = strict) const {
        atomic_store(place(), value, scope_of(scope), static_cast<int>(order));
    }

    template <class Change>
    GPULAB_INLINE T gpulab_update(Change change, Order order = cuda::memory_order_relaxed) const {
        return update(place(), change, scope_of(scope), static_cast<int>(order));
    }
    GPULAB_INLINE T exchange(T value, Order order = strict) const {
        return gpulab_update([value](T) { return value; }, order);
    }

    GPULAB_INLINE bool compare_exchange_strong(T& expected, T value, Order order = strict,
                                               Order /*on_failure*/ = strict) const {
        const uint64_t wanted = to_bits(expected);
        const T found =
            gpulab_update([=](T old) { return to_bits(old) == wanted ? value : old; }, order);
        if (to_bits(found) != wanted) {
            expected = found;
        }
        return to_bits(found) == wanted;
    }
    GPULAB_INLINE bool compare_exchange_weak(T& expected, T value, Order order = strict,
                                             Order on_failure = strict) const {
        return compare_exchange_strong(expected, value, order, on_failure);
    }

    GPULAB_INLINE void wait(T old, Order order = strict) const {
        while (to_bits(load(order)) == to_bits(old)) {
        }
    }
    void notify_one() const {}
    void notify_all() const {}

#define GPULAB_FETCH(name, result)                                                                 \
    GPULAB_INLINE T fetch_##name(difference_type value, Order order = strict) const {              \
        return gpulab_update([value](T old) { return static_cast<T>(result); }, order);            \
    }
#define GPULAB_OPERATOR(name, sign)                                                                \
    GPULAB_FETCH(name, old sign value)                                                             \
    GPULAB_INLINE T operator sign##=(difference_type value) const {                                \
        return static_cast<T>(fetch_##name(value) sign value);                                     \
    }
    GPULAB_OPERATOR(add, +)
    GPULAB_OPERATOR(sub, -)
    GPULAB_OPERATOR(and, &)
    GPULAB_OPERATOR(or, |)
    GPULAB_OPERATOR(xor, ^)
    GPULAB_FETCH(min, value < old ? value : old)
    GPULAB_FETCH(max, value > old ? value : old)
#undef GPULAB_OPERATOR
#undef GPULAB_FETCH

    GPULAB_INLINE T operator++() const { return *this += 1; }
    GPULAB_INLINE T operator--() const { return *this -= 1; }
    GPULAB_INLINE T operator++(int) const { return fetch_add(1); }
    GPULAB_INLINE T operator--(int) const { return fetch_sub(1); }

private:
    GPULAB_INLINE T* place() const { return static_cast<const Owner*>(this)->address(); }
};

} // namespace gpulab::emulator

namespace cuda {

template <class T, thread_scope scope = thread_scope_system>
class atomic : public gpulab::emulator::AtomicOperations<atomic<T, scope>, T, scope> {
public:
    // Trivial, so that a __shared__ atomic is possible.
    atomic() = default;
    constexpr atomic(T value) : value_(value) {}
    atomic(const atomic&) = delete;
    atomic& operator=(const atomic&) = delete;

    GPULAB_INLINE T operator=(T value) {
        this->store(value);
        return value;
    }

private:
    friend gpulab::emulator::AtomicOperations<atomic, T, scope>;
    GPULAB_INLINE T* address() const { return &value_; }
    alignas(sizeof(T)) mutable T value_;
};

template <class T, thread_scope scope = thread_scope_system>
class atomic_ref : public gpulab::emulator::AtomicOperations<atomic_ref<T, scope>,
                                                             ::std::remove_cv_t<T>, scope> {
    using Value = ::std::remove_cv_t<T>;

public:
    explicit atomic_ref(T& value) : address_(const_cast<Value*>(&value)) {}
    atomic_ref(const atomic_ref&) = default;
    atomic_ref& operator=(const atomic_ref&) = delete;

    GPULAB_INLINE Value operator=(Value value) const {
        this->store(value);
        return value;
    }

private:
    friend gpulab::emulator::AtomicOperations<atomic_ref, Value, scope>;
    GPULAB_INLINE Value* address() const { return address_; }
    Value* address_;
};

inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
    if (order != memory_order_relaxed) {
        gpulab::emulator::fence(gpulab::emulator::scope_of(scope));
    }
}

namespace std {

using ::std::atomic_signal_fence;
using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

template <class T>
using atomic = cuda::atomic<T>;
template <class T>
using atomic_ref = cuda::atomic_ref<T>;
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;

inline void atomic_thread_fence(memory_order order) {
    cuda::atomic_thread_fence(order);
}

class atomic_flag {
public:
    atomic_flag() = default;
    constexpr atomic_flag(bool set) : set_(set) {}
    bool test(memory_order order = memory_order_seq_cst) const { return set_.load(order); }
    bool test_and_set(memory_order order = memory_order_seq_cst) { return set_.exchange(1, order); }
    void clear(memory_order order = memory_order_seq_cst) { set_.store(0, order); }
    void wait(bool old, memory_order order = memory_order_seq_cst) const { set_.wait(old, order); }
    void notify_one() {}
    void notify_all() {}

private:
    atomic<int> set_;
};

} // namespace std
} // namespace cuda
