#include "call.h"

#include "../engine/natives.h"
#include "../engine/report.h"
#include "events.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

constinit thread_local const Call* current_call = nullptr;
constinit thread_local const char* ignored_function = nullptr;

// The thread that launched a kernel holds the runtime's lock, so the kernel's own calls share this.
std::recursive_mutex& mutex_for_caller() {
    static auto* for_kernels = new std::recursive_mutex;
    return is_in_kernel() ? *for_kernels : runtime_mutex();
}

} // namespace

const Call& Call::current() {
    return *current_call;
}

// Some functions do their work through one with a longer name, as cudaEventCreate does.
bool Call::is_result_ignored() const {
    return !has_result || (ignored_function != nullptr &&
                           std::string_view(function).starts_with(ignored_function));
}

void check_flags(unsigned flags, unsigned known) {
    if ((flags & ~known) != 0) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("it has no flag {:#x}", flags & ~known),
               "Pass this call's own flags, and check the order of the arguments.");
    }
}

void refuse(cudaError_t code, FindingKind kind, const std::string& why, std::string advice,
            std::vector<Place> other_places) {
    other_places.insert(other_places.begin(), current_call->place);
    throw Refusal{code, error(kind, fmt::format("{} fails: {}", current_call->function, why),
                              std::move(other_places), std::move(advice))};
}

std::recursive_mutex& runtime_mutex() {
    static auto* instance = new std::recursive_mutex;
    return *instance;
}

CallScope::CallScope(const Call& call)
    : lock_(mutex_for_caller()), call_(call), outer_(std::exchange(current_call, &call_)) {
    if (is_in_kernel()) {
        call_.place = NativeCall::current()->place();
    } else if (running_driver_call != nullptr) {
        call_ = *running_driver_call;
    } else {
        has_runtime_started.store(true, std::memory_order_relaxed);
    }
}

void CallScope::admit() {
    if (running_callback != nullptr) {
        refuse(cudaErrorNotPermitted, "invalid_argument", "it is called in a callback",
               "A callback may make no CUDA call. Let it tell the host's own thread what to do.",
               {*running_callback});
    }
}

CallScope::~CallScope() {
    current_call = outer_;
}

cudaError_t CallScope::result() const {
    const cudaError_t fault = call_.fails_after_fault ? report().sticky_error() : cudaSuccess;
    return fault == cudaSuccess ? fault : last_error() = fault;
}

// After a fault a call fails for that reason alone.
cudaError_t CallScope::result(const Refusal& refusal) const {
    if (const cudaError_t fault = result(); fault != cudaSuccess) {
        return fault;
    }
    last_error() = refusal.code;
    notify(CallFails{refusal.finding, refusal.code, current_call->is_result_ignored(),
                     refusal.is_launch});
    return refusal.code;
}

cudaError_t& last_error() {
    constinit thread_local cudaError_t of_host = cudaSuccess;
    const NativeCall* call = NativeCall::current();
    return call != nullptr ? call->warp.block.last_errors[call->warp.thread(call->lane)] : of_host;
}

} // namespace gpulab::emulator

void gpulab_emulator_ignore_result(const char* function) {
    gpulab::emulator::ignored_function = function;
}
