// Stacks that one operating-system thread switches between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Saves the caller's registers at *from, and returns `value` to whoever saved theirs at `to`.
extern "C" std::uint64_t gpulab_switch_stack(void** from, void* to, std::uint64_t value);

namespace gpulab::emulator {

// A fiber is never unwound: one that is stuck is abandoned, and its stack is used again.
class Fiber {
public:
    static constexpr std::size_t stack_bytes = std::size_t{256} << 10;

    // Stands for the calling thread's own stack.
    Fiber() = default;

    // Fibers come from a pool that all threads share. Null if no stack can be mapped.
    static Fiber* borrow();
    static void give_back(const std::vector<Fiber*>& fibers);

    // The next switch to this fiber calls `entry`, which must not return.
    void prepare(void (*entry)());
    // Called on the running fiber. Returns the `value` of the switch that comes back to it.
    std::uint64_t switch_to(Fiber& next, std::uint64_t value = 0);
    [[noreturn]] void exit_to(Fiber& next, std::uint64_t value = 0);

    void prefetch() const {
        __builtin_prefetch(top_);
        __builtin_prefetch(static_cast<const char*>(top_) + 64);
    }

    bool holds(std::uintptr_t address) const {
        return address - reinterpret_cast<std::uintptr_t>(bottom_) < size_;
    }
    bool overflowed_at(const void* address) const;

private:
    void* top_ = nullptr; // while it is not running
    char* bottom_ = nullptr;
    std::size_t size_ = 0;
#ifdef __SANITIZE_ADDRESS__
    // AddressSanitizer must be told of every switch.
    static void start(Fiber& self);
    void arrive(void* fake_stack);
    void (*entry_)() = nullptr;
    Fiber* resumed_by_ = nullptr;
#endif
};

#ifndef __SANITIZE_ADDRESS__
inline std::uint64_t Fiber::switch_to(Fiber& next, std::uint64_t value) {
    return gpulab_switch_stack(&top_, next.top_, value);
}

inline void Fiber::exit_to(Fiber& next, std::uint64_t value) {
    switch_to(next, value);
    __builtin_unreachable();
}
#endif

} // namespace gpulab::emulator
