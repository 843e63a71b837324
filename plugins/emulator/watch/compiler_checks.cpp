// Some mistakes need types, which only the compiler knows. gpulab-emulator-cc has it add its checks
// of array indices, alignment and conversions, and sends their failures here.
#include "../runtime/block.h"
#include "../runtime/debug_info.h"

#include <fmt/format.h>

using namespace gpulab::emulator;

namespace {

// The layouts that GCC and Clang use for -fsanitize=undefined.
struct Location {
    const char* file;
    std::uint32_t line;
    std::uint32_t column;
};

struct Type {
    std::uint16_t kind;
    std::uint16_t info; // of an integer: twice the logarithm of its bits, and 1 if it is signed

    const char* name() const { return reinterpret_cast<const char*>(this + 1); }
};

struct TwoTypes {
    Location location;
    const Type* first;
    const Type* second;
};

struct Alignment {
    Location location;
    const Type* type;
    unsigned char logarithm;
};

std::int64_t integer_value(const Type& type, std::uint64_t bits) {
    const unsigned spare = 64 - std::min(1U << (type.info >> 1), 64U);
    return (type.info & 1) != 0 ? static_cast<std::int64_t>(bits << spare) >> spare
                                : static_cast<std::int64_t>(bits);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void gpulab_emulator_index_out_of_bounds(const TwoTypes* check, std::uint64_t index) {
    if (running_code == Running::watched_kernel) {
        Block& block = *Block::running();
        Fault fault{
            error("out_of_bounds",
                  fmt::format("{} uses element {} of an array of type {}, which is out of bounds",
                              block.thread_name(), integer_value(*check->second, index),
                              check->first->name()),
                  {own_place(CALLER)},
                  "Keep the index from 0 to below the size, or make the array larger."),
            cudaErrorIllegalAddress, Harm::crash};
        block.stop(std::move(fault));
    }
}

// A GPU keeps most local variables in registers, where alignment means nothing.
void gpulab_emulator_misaligned(const Alignment* check, std::uintptr_t address) {
    if (running_code == Running::watched_kernel && !Block::running()->fiber().holds(address)) {
        Block& block = *Block::running();
        const std::size_t needed = std::size_t{1} << check->logarithm;
        Fault fault{
            error(
                "misaligned",
                fmt::format("{} uses a {} that is misaligned: its address is {} bytes past a "
                            "multiple of {}",
                            block.thread_name(), check->type->name(), address % needed, needed),
                {own_place(CALLER)},
                fmt::format(
                    "Cast a pointer to this type only where its offset is a multiple of {} bytes. "
                    "Pad each row to that, or read the elements one by one.",
                    needed)),
            cudaErrorMisalignedAddress, Harm::crash};
        block.stop(std::move(fault));
    }
}

// A cast has been given the GPU's result. Only a conversion with no cast comes here.
void gpulab_emulator_conversion_overflows(const TwoTypes* check, std::uint64_t /*value*/) {
    if (running_code == Running::watched_kernel) {
        const void* code = CALLER;
        report().add_once({"conversion", code}, [&] {
            return warning("conversion",
                           fmt::format("{} converts a {} that does not fit to {}, with no cast",
                                       Block::running()->thread_name(), check->first->name(),
                                       check->second->name()),
                           {own_place(code)},
                           "A GPU takes the nearest value that fits. The emulator does so only for "
                           "a cast, so write one.");
        });
    }
}
}
#pragma GCC visibility pop
