// Functions that kernels call and the emulator provides, such as sinf, printf and malloc.
#pragma once

#include "block.h"

namespace gpulab::emulator {

// One thread's call of such a function.
class NativeCall {
public:
    NativeCall(Warp& calling_warp, const Op& call);
    ~NativeCall() { current_ = nullptr; }
    NativeCall(const NativeCall&) = delete;
    NativeCall& operator=(const NativeCall&) = delete;

    // Null in host code.
    static NativeCall* current() { return current_; }

    template <class T>
    T argument(std::size_t index) const {
        std::array<std::byte, sizeof(T)> bytes{};
        if (index < op.details->arguments.size()) {
            const StackPart part = op.details->arguments[index];
            if constexpr (sizeof(T) == 4) {
                std::copy_n(warp.stack_byte(warp.frame->stack + part.offset, lane), 4,
                            bytes.begin());
            } else {
                warp.read_stack(
                    lane, warp.frame->stack + part.offset,
                    std::span(bytes).first(std::min<std::size_t>(part.bytes, sizeof(T))));
            }
        }
        return std::bit_cast<T>(bytes);
    }
    template <class T>
    void set_result(const T& value) const {
        const StackPart part = op.details->result;
        warp.write_stack(lane, warp.frame->stack + part.offset,
                         std::as_bytes(std::span(&value, 1))
                             .first(std::min<std::size_t>(part.bytes, sizeof(T))));
    }

    // Through one of the kernel's pointers, which may be to any memory.
    void read(std::uint64_t pointer, std::span<std::byte> bytes) const;
    void write(std::uint64_t pointer, std::span<const std::byte> bytes) const;
    std::string read_text(std::uint64_t pointer) const;

    // It runs only to be counted, and must leave no trace.
    bool is_dry_run() const;
    Place place() const { return warp.place_of(op); }
    std::string thread_name() const { return warp.thread_name(lane); }
    // Ends the launch. `what` continues the sentence "thread 3 of block 0 ...".
    [[noreturn]] void stop(FindingKind kind, const std::string& what, std::string advice,
                           cudaError_t code = cudaErrorLaunchFailure) const;

    Warp& warp;
    const Op& op;
    unsigned lane = 0;

private:
    static inline constinit thread_local NativeCall* current_ = nullptr;
};

inline bool is_in_kernel() {
    return NativeCall::current() != nullptr;
}

// A pointer to a number, or to a pointer, is the place for a result.
template <class T>
constexpr bool is_for_result = std::is_pointer_v<T> && std::is_scalar_v<std::remove_pointer_t<T>> &&
                               !std::is_const_v<std::remove_pointer_t<T>>;

template <class T>
struct NativeArgument {
    T value;

    T get() { return value; }
    void finish(const NativeCall& /*call*/) const {}
};

template <class T>
    requires is_for_result<T>
struct NativeArgument<T> {
    T pointer;
    std::remove_pointer_t<T> value{};

    T get() { return pointer == nullptr ? nullptr : &value; }
    void finish(const NativeCall& call) const {
        if (pointer != nullptr) {
            call.write(reinterpret_cast<std::uintptr_t>(pointer),
                       std::as_bytes(std::span(&value, 1)));
        }
    }
};

template <class Result, class... Parameters>
void call_plain(NativeCall& call, Result (*function)(Parameters...)) {
    std::size_t next = 0;
    std::tuple arguments{NativeArgument<Parameters>{call.argument<Parameters>(next++)}...};
    std::apply(
        [&](auto&... each) {
            if constexpr (std::is_void_v<Result>) {
                function(each.get()...);
            } else {
                call.set_result(function(each.get()...));
            }
            (each.finish(call), ...);
        },
        arguments);
}

// The Native for a plain function of the host.
template <auto function>
void plain(NativeCall& call) {
    call_plain(call, function);
}

using NativeTable = std::map<std::string_view, Native>;

const NativeTable& maths_functions();
// printf, assert, and the checks that the compiler adds.
const NativeTable& language_functions();
// The runtime defines this one.
const NativeTable& runtime_functions();

} // namespace gpulab::emulator
