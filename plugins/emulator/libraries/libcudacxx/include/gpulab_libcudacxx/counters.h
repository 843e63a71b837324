// cuda::counting_semaphore and cuda::latch, which are both a count that threads wait on.
#pragma once

#include "atomic.h"

#include <cstddef>

namespace cuda {

template <thread_scope scope, ptrdiff_t most = INT_MAX>
class counting_semaphore {
public:
    constexpr counting_semaphore(ptrdiff_t count = 0) : count_(static_cast<int>(count)) {}
    static constexpr ptrdiff_t max() { return most; }

    void release(ptrdiff_t count = 1) {
        count_.fetch_add(static_cast<int>(count), memory_order_release);
    }
    bool try_acquire() {
        return count_.gpulab_update([](int old) { return old - (old > 0); }, memory_order_acquire) >
               0;
    }
    void acquire() {
        while (!try_acquire()) {
        }
    }

private:
    atomic<int, scope> count_;
};

template <thread_scope scope>
using binary_semaphore = counting_semaphore<scope, 1>;

template <thread_scope scope>
class latch {
public:
    constexpr latch(ptrdiff_t count) : count_(count) {}
    static constexpr ptrdiff_t max() { return PTRDIFF_MAX; }

    void count_down(ptrdiff_t count = 1) { count_.fetch_sub(count, memory_order_release); }
    bool try_wait() const { return count_.load(memory_order_acquire) == 0; }
    void wait() const {
        while (!try_wait()) {
        }
    }
    void arrive_and_wait(ptrdiff_t count = 1) {
        count_down(count);
        wait();
    }

private:
    atomic<ptrdiff_t, scope> count_;
};

namespace std {

template <ptrdiff_t most = INT_MAX>
using counting_semaphore = cuda::counting_semaphore<thread_scope_system, most>;
using binary_semaphore = counting_semaphore<1>;
using latch = cuda::latch<thread_scope_system>;

} // namespace std
} // namespace cuda
