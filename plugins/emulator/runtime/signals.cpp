#include "signals.h"

#include "block.h"

#include <ucontext.h>

#include <bit>
#include <csignal>

namespace gpulab::emulator {
namespace {

struct sigaction earlier_actions[NSIG];

const void* faulting_code([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
    return std::bit_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
    return std::bit_cast<const void*>(context.uc_mcontext.pc);
#else
    return nullptr;
#endif
}

void on_signal(int signal, siginfo_t* info, void* context) {
    const bool sent = info->si_code <= 0;
    const void* code = faulting_code(*static_cast<ucontext_t*>(context));
    if (Block::running() != nullptr && !sent) {
        Block::running()->crash({signal, info->si_addr, code});
    }
    const bool is_fatal = earlier_actions[signal].sa_handler == SIG_DFL;
    // On return the instruction faults again, and meets the earlier action.
    sigaction(signal, &earlier_actions[signal], nullptr);
    if (sent) {
        raise(signal);
    } else if (is_fatal && on_host_crash != nullptr) {
        on_host_crash(signal, info->si_addr, code);
    }
}

// Where the handler runs, as the thread's own stack may be what overflowed.
class SignalStack {
public:
    SignalStack() {
        const stack_t own = {.ss_sp = memory_.get(), .ss_size = bytes};
        sigaltstack(&own, &earlier_);
    }
    ~SignalStack() { sigaltstack(&earlier_, nullptr); }

private:
    static constexpr std::size_t bytes = std::size_t{256} << 10; // enough to read debug information
    std::unique_ptr<std::byte[]> memory_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    stack_t earlier_ = {};
};

} // namespace

void catch_signals() {
    struct sigaction action = {};

    action.sa_sigaction = on_signal;
    // The handler leaves by a fiber switch, which would not unblock the signal.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE}) {
        struct sigaction earlier = {};
        if (sigaction(signal, &action, &earlier) == 0 && earlier.sa_sigaction != on_signal) {
            earlier_actions[signal] = earlier;
        }
    }
}

void provide_signal_stack() {
    thread_local const SignalStack stack;
}

} // namespace gpulab::emulator
