// cuda::barrier, and the copies that end with one of its phases.
#pragma once

#include "atomic.h"

#include <emulator/async_copy.h>

#include <cstddef>
#include <new>

namespace gpulab::emulator {

struct NoCompletion {
    void operator()() const {}
};

} // namespace gpulab::emulator

namespace cuda {

template <thread_scope scope, class Completion = gpulab::emulator::NoCompletion>
class barrier {
public:
    using arrival_token = uint64_t;

    barrier() = default;
    constexpr barrier(ptrdiff_t count, Completion completion = {})
        : state_(static_cast<uint64_t>(count) * (one_expected + 1)), completion_(completion) {}
    friend void init(barrier* to, ptrdiff_t count, Completion completion = {}) {
        new (to) barrier(count, completion);
    }
    static constexpr ptrdiff_t max() { return one_expected - 1; }

    [[nodiscard]] GPULAB_INLINE arrival_token arrive(ptrdiff_t count = 1) { return take(count); }
    GPULAB_INLINE void arrive_and_drop() { take(one_expected + 1); }
    GPULAB_INLINE void wait(arrival_token&& phase) const { wait_parity(phase % 2 != 0); }
    GPULAB_INLINE void arrive_and_wait() { wait(arrive()); }

    GPULAB_INLINE bool try_wait_parity(bool parity) const {
        return (state_.load(memory_order_acquire) / one_phase % 2 != 0) != parity;
    }
    GPULAB_INLINE void wait_parity(bool parity) const {
        while (!try_wait_parity(parity)) {
        }
    }

private:
    // From the lowest bits up, the state is: arrivals still to come, arrivals in a phase, the
    // phase.
    static constexpr uint64_t one_expected = 1 << 20;
    static constexpr uint64_t one_phase = one_expected << 20;

    GPULAB_INLINE arrival_token take(uint64_t amount) {
        const uint64_t state = state_.fetch_sub(amount, memory_order_acq_rel) - amount;
        if (state % one_expected == 0) {
            completion_();
            state_.fetch_add(one_phase + state % one_phase / one_expected, memory_order_acq_rel);
        }
        return state / one_phase;
    }

    atomic<uint64_t, scope> state_;
    [[no_unique_address]] Completion completion_;
};

enum class async_contract_fulfillment { none, async };

// `Done` is a barrier or a pipeline. The copy is made at once, so neither needs to know of it.
template <class Done>
GPULAB_INLINE async_contract_fulfillment memcpy_async(void* to, const void* from, size_t bytes,
                                                      Done&) {
    gpulab::emulator::copy_share(to, from, bytes);
    return async_contract_fulfillment::none;
}

template <class Group, class Done>
GPULAB_INLINE async_contract_fulfillment memcpy_async(const Group& group, void* to,
                                                      const void* from, size_t bytes, Done&) {
    gpulab::emulator::copy_share(to, from, bytes, group.thread_rank(), group.size());
    return async_contract_fulfillment::none;
}

namespace std {

template <class Completion = gpulab::emulator::NoCompletion>
using barrier = cuda::barrier<thread_scope_system, Completion>;

} // namespace std
} // namespace cuda
