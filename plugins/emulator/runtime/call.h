// What every function of the runtime API does around its own work: it takes the lock, and turns a
// refusal into its result, the last error and an event.
#pragma once

#include "../engine/finding.h"

#include <atomic>
#include <mutex>

namespace gpulab::emulator {

struct Call {
    const char* function;
    Place place;
    bool has_result = true; // <<<>>> has none
    bool fails_after_fault = true;

    // Whether the program throws the result away.
    bool is_result_ignored() const;
    static const Call& current();
};

#define THIS_CALL (gpulab::emulator::Call{__func__, CALLER})
// For a call that needs nothing of the device but its description.
#define THIS_QUERY (gpulab::emulator::Call{__func__, CALLER, true, false})

struct Refusal {
    cudaError_t code;
    Finding finding;
    bool is_launch = false;
};

// Ends the current call with this error. `why` continues the sentence "cudaFree fails: ...".
[[noreturn]] void refuse(cudaError_t code, FindingKind kind, const std::string& why,
                         std::string advice, std::vector<Place> other_places = {});

// Refuses a null pointer. `what` is like "the place for the count".
template <class T>
T& required(T* pointer, const char* what) {
    if (pointer == nullptr) {
        refuse(cudaErrorInvalidValue, "invalid_argument", std::string(what) + " is a null pointer",
               "Pass the address of a variable.");
    }
    return *pointer;
}

// Refuses flags that are not among these.
void check_flags(unsigned flags, unsigned known);

// Held while a call or a kernel runs.
std::recursive_mutex& runtime_mutex();

class CallScope {
public:
    explicit CallScope(const Call& call);
    ~CallScope();
    CallScope(const CallScope&) = delete;
    CallScope& operator=(const CallScope&) = delete;

    // Refuses any call that a callback makes.
    static void admit();
    cudaError_t result() const;
    cudaError_t result(const Refusal& refusal) const;

private:
    std::lock_guard<std::recursive_mutex> lock_;
    Call call_;
    const Call* outer_;
};

// return api_call(THIS_CALL, [&] { ... });
template <class Body>
cudaError_t api_call(const Call& call, Body body) {
    const CallScope scope(call);
    try {
        CallScope::admit();
        body();
    } catch (const Refusal& refusal) {
        return scope.result(refusal);
    }
    return scope.result();
}

// Each thread has its own, in a kernel too.
cudaError_t& last_error();

// The callback that this thread is in, by where it was submitted.
inline constinit thread_local const Place* running_callback = nullptr;
// The call of the driver API that this thread is in. The runtime's functions do its work, under its
// name.
inline constinit thread_local const Call* running_driver_call = nullptr;
// The runtime starts the driver by itself.
inline constinit std::atomic<bool> has_runtime_started = false;

} // namespace gpulab::emulator
