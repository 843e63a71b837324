#include "natives.h"

#include "grid.h"
#include "instructions/accesses.h"

#include <emulator/abi.h>
#include <fmt/format.h>

#include <cstring>

namespace gpulab::emulator {
namespace {

// The arguments of printf, each aligned to its size.
class PrintArguments {
public:
    PrintArguments(const NativeCall& call, std::uint64_t pointer) : call_(call), next_(pointer) {}

    template <class T>
    T take() {
        T value{};
        next_ = (next_ + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
        call_.read(next_ - sizeof(T), std::as_writable_bytes(std::span(&value, 1)));
        ++count;
        return value;
    }

    int count = 0;

private:
    const NativeCall& call_;
    std::uint64_t next_;
};

template <class T>
std::string printed(const std::string& format, T value) {
    std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
    return text;
}

std::string print_one(const NativeCall& call, std::string format, PrintArguments& arguments) {
    for (std::size_t star = 0; (star = format.find('*')) != format.npos;) {
        format.replace(star, 1, std::to_string(arguments.take<int>()));
    }
    const char letter = format.back();
    const auto is_one_of = [&](std::string_view letters) {
        return letters.find(letter) != letters.npos;
    };
    const bool is_long = format.find_first_of("lzjt") != format.npos;
    if (is_one_of("diouxXc")) {
        return is_long && letter != 'c' ? printed(format, arguments.take<long long>())
                                        : printed(format, arguments.take<int>());
    }
    if (is_one_of("aAeEfFgG")) {
        return printed(format, arguments.take<double>());
    }
    if (letter == 's' && !is_long) {
        const auto pointer = arguments.take<std::uint64_t>();
        return printed(format, pointer == 0 ? "(null)" : call.read_text(pointer).c_str());
    }
    return letter == 'p' ? printed(format, arguments.take<void*>()) : letter == '%' ? "%" : format;
}

// As on a GPU, it returns the number of arguments.
void print(NativeCall& call) {
    const std::string format = call.read_text(call.argument<std::uint64_t>(0));
    PrintArguments arguments(call, call.argument<std::uint64_t>(1));
    std::string text;
    for (std::size_t at = 0; at < format.size(); ++at) {
        const std::size_t end = format[at] == '%'
                                    ? format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1)
                                    : format.npos;
        text += end == format.npos ? std::string(1, format[at])
                                   : print_one(call, format.substr(at, end + 1 - at), arguments);
        at = end == format.npos ? at : end;
    }
    if (!call.is_dry_run()) {
        std::fwrite(text.data(), 1, text.size(), stdout);
        call.warp.block.grid().printing_call = &call.op;
    }
    call.set_result(arguments.count);
}

std::string text_argument(const NativeCall& call, std::size_t index) {
    return call.read_text(call.argument<std::uint64_t>(index));
}

void fail_assertion(NativeCall& call) {
    call.stop("failed_assertion", fmt::format("fails assert({})", text_argument(call, 0)),
              "Find out why the condition is false for this thread.", cudaErrorAssert);
}

void trap(NativeCall& call) {
    call.stop("trap", text_argument(call, 0), "Change the call, or keep threads from reaching it.");
}

void report_index(NativeCall& call) {
    call.stop("out_of_bounds",
              fmt::format("uses element {} of an array of type {}, which is out of bounds",
                          call.argument<std::int64_t>(1), text_argument(call, 0)),
              "Keep the index from 0 to below the size, or make the array larger.",
              cudaErrorIllegalAddress);
}

void report_misaligned(NativeCall& call) {
    const auto pointer = call.argument<std::uint64_t>(0);
    const auto needed = call.argument<std::uint64_t>(1);
    // A GPU keeps most local variables in registers, where alignment means nothing.
    if (!is_in_window(pointer, local_window)) {
        call.stop(
            "misaligned",
            fmt::format(
                "uses a value that is misaligned: its address is {} bytes past a multiple of {}",
                pointer % needed, needed),
            misalignment_advice(needed), cudaErrorMisalignedAddress);
    }
}

// The arguments are an address, and the bytes between two rows and in one. CUDA asks for a multiple
// of 32 bytes, and GPUs need one of 16.
void report_misplaced_matrix(NativeCall& call) {
    const auto address = call.argument<std::uint64_t>(0);
    const unsigned stride = call.argument<unsigned>(1), row = call.argument<unsigned>(2);
    if (stride % 16 != 0) {
        call.stop("misaligned",
                  fmt::format("gives WMMA a matrix whose rows are {} bytes apart", stride),
                  "The stride must be a multiple of 16 bytes: of 8 halves, or 4 floats. Pad each "
                  "row to that.",
                  cudaErrorMisalignedAddress);
    }
    const std::string problem =
        fmt::format("gives WMMA a matrix that starts {} bytes past a multiple of 32", address % 32);
    const char* const advice =
        "Start each tile at a multiple of 32 bytes: of 16 halves, or 8 floats.";
    if (address % std::min(row, 16U) != 0) {
        call.stop("misaligned", problem, advice, cudaErrorMisalignedAddress);
    }
    if (call.warp.block.is_checked()) {
        report().add_once({"misaligned", call.place()}, [&] {
            return warning("misaligned", call.thread_name() + " " + problem, {call.place()},
                           advice);
        });
    }
}

void tell_if_cooperative(NativeCall& call) {
    call.set_result(call.warp.block.launch().shape.is_cooperative ? 1 : 0);
}

} // namespace

NativeCall::NativeCall(Warp& calling_warp, const Op& call) : warp(calling_warp), op(call) {
    current_ = this;
}

void NativeCall::read(std::uint64_t pointer, std::span<std::byte> bytes) const {
    move_bytes(warp, op, lane, pointer, bytes, Action::load);
    if (warp.block.follows_values && is_in_window(pointer, local_window)) {
        notify(StackRead{op, warp, lane, static_cast<std::uint32_t>(pointer)});
    }
}

void NativeCall::write(std::uint64_t pointer, std::span<const std::byte> bytes) const {
    std::vector copy(bytes.begin(), bytes.end());
    move_bytes(warp, op, lane, pointer, copy, Action::store);
}

std::string NativeCall::read_text(std::uint64_t pointer) const {
    std::string text;
    for (std::byte letter{}; read(pointer++, {&letter, 1}), letter != std::byte{0};) {
        text += static_cast<char>(letter);
    }
    return text;
}

bool NativeCall::is_dry_run() const {
    return warp.block.grid().dry_run() != nullptr;
}

void NativeCall::stop(FindingKind kind, const std::string& what, std::string advice,
                      cudaError_t code) const {
    throw Fault{error(kind, thread_name() + " " + what, {place()}, std::move(advice)), code,
                FaultKind::crash};
}

const NativeTable& language_functions() {
    static const NativeTable& table =
        *new NativeTable{{"vprintf", print},
                         {"__assert_fail", fail_assertion},
                         {"gpulab_emulator_trap", trap},
                         {"gpulab_emulator_index_out_of_bounds", report_index},
                         {"gpulab_emulator_misaligned", report_misaligned},
                         {"gpulab_emulator_is_cooperative", tell_if_cooperative},
                         {"gpulab_emulator_misplaced_matrix", report_misplaced_matrix}};
    return table;
}

} // namespace gpulab::emulator
