#include "fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

// A barrier is little more than this switch. General libraries also save the floating-point
// controls, which kernels leave alone, and take several times as long.
//
// A new stack looks as if it had been switched from, with the entry function and its argument in
// two of the saved registers, and gpulab_start_fiber as the place to return to.
#if defined(__x86_64__)
// It jumps back, because the processor would expect a return to go to this fiber's own caller.
asm(R"(
    .pushsection .text
    .globl gpulab_switch_stack, gpulab_start_fiber
    .hidden gpulab_switch_stack, gpulab_start_fiber
    .p2align 4
gpulab_switch_stack:
    pushq %rbp; pushq %rbx; pushq %r15; pushq %r14; pushq %r13; pushq %r12
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    movq %rdx, %rax
    popq %r12; popq %r13; popq %r14; popq %r15; popq %rbx; popq %rbp
    popq %rcx
    jmp *%rcx
gpulab_start_fiber:
    .cfi_startproc
    .cfi_undefined rip
    movq %r13, %rdi
    call *%r12
    .cfi_endproc
    .popsection
)");
constexpr std::size_t saved_words = 7;
constexpr std::size_t return_word = 6;
#elif defined(__aarch64__)
asm(R"(
    .pushsection .text
    .globl gpulab_switch_stack, gpulab_start_fiber
    .hidden gpulab_switch_stack, gpulab_start_fiber
    .p2align 4
gpulab_switch_stack:
    stp x19, x20, [sp, #-160]!
    stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
    mov x3, sp
    str x3, [x0]
    mov sp, x1
    ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
    ldp x19, x20, [sp], #160
    mov x0, x2
    ret
gpulab_start_fiber:
    .cfi_startproc
    .cfi_undefined x30
    mov x0, x20
    blr x19
    .cfi_endproc
    .popsection
)");
constexpr std::size_t saved_words = 20;
constexpr std::size_t return_word = 11;
#else
#error "the emulator runs on x86-64 and 64-bit Arm"
#endif

extern "C" void gpulab_start_fiber();

namespace gpulab::emulator {
namespace {

struct Pool {
    std::mutex mutex;
    std::deque<Fiber> all;
    std::vector<Fiber*> idle;
};

Pool& pool() {
    static auto* instance = new Pool;
    return *instance;
}

// With the odd page, the tops of the stacks spread over all sets of the address cache.
std::size_t guard_bytes() {
    static const std::size_t bytes = (std::size_t{64} << 10) + sysconf(_SC_PAGESIZE);
    return bytes;
}

} // namespace

Fiber* Fiber::borrow() {
    const std::lock_guard lock(pool().mutex);
    if (!pool().idle.empty()) {
        Fiber* fiber = pool().idle.back();
        pool().idle.pop_back();
        return fiber;
    }
    const std::size_t bytes = guard_bytes() + stack_bytes;
    void* mapping = mmap(nullptr, bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
        return nullptr;
    }
    char* bottom = static_cast<char*>(mapping) + guard_bytes();
    if (mprotect(bottom, stack_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, bytes);
        return nullptr;
    }
    Fiber& fiber = pool().all.emplace_back();
    fiber.bottom_ = bottom;
    // Stacks that all began at the same offset in a page would fight over a few cache sets.
    fiber.size_ = stack_bytes - pool().all.size() * 5 % 64 * 64;
    return &fiber;
}

void Fiber::give_back(const std::vector<Fiber*>& fibers) {
    const std::lock_guard lock(pool().mutex);
    pool().idle.insert(pool().idle.end(), fibers.rbegin(), fibers.rend());
}

void Fiber::prepare(void (*entry)()) {
    void** const saved = reinterpret_cast<void**>(bottom_ + size_) - saved_words;
#ifdef __SANITIZE_ADDRESS__
    // A signal handler leaves from a stack of its own.
    char* used = holds(reinterpret_cast<std::uintptr_t>(top_)) ? static_cast<char*>(top_) : bottom_;
    __asan_unpoison_memory_region(used, bottom_ + size_ - used);
    entry_ = entry;
    saved[0] = reinterpret_cast<void*>(start);
    saved[1] = this;
#else
    saved[0] = reinterpret_cast<void*>(entry);
#endif
    saved[return_word] = reinterpret_cast<void*>(gpulab_start_fiber);
    top_ = static_cast<void*>(saved);
}

bool Fiber::overflowed_at(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(bottom_) - reinterpret_cast<std::uintptr_t>(address) <=
           guard_bytes();
}

#ifdef __SANITIZE_ADDRESS__
[[gnu::no_sanitize_address]] void Fiber::start(Fiber& self) {
    self.arrive(nullptr);
    self.entry_();
}

[[gnu::no_sanitize_address]] void Fiber::arrive(void* fake_stack) {
    __sanitizer_finish_switch_fiber(
        fake_stack, const_cast<const void**>(reinterpret_cast<void**>(&resumed_by_->bottom_)),
        &resumed_by_->size_);
}

[[gnu::no_sanitize_address]] std::uint64_t Fiber::switch_to(Fiber& next, std::uint64_t value) {
    void* fake_stack = nullptr;
    next.resumed_by_ = this;
    __sanitizer_start_switch_fiber(&fake_stack, next.bottom_, next.size_);
    value = gpulab_switch_stack(&top_, next.top_, value);
    arrive(fake_stack);
    return value;
}

[[gnu::no_sanitize_address]] void Fiber::exit_to(Fiber& next, std::uint64_t value) {
    next.resumed_by_ = this;
    __sanitizer_start_switch_fiber(nullptr, next.bottom_, next.size_);
    gpulab_switch_stack(&top_, next.top_, value);
    __builtin_unreachable();
}
#endif

} // namespace gpulab::emulator
