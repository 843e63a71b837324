#include "values.h"

#include <boost/algorithm/string/join.hpp>
#include <fmt/format.h>
#include <gpulab/abi.h>

namespace gpulab::emulator::debug {
namespace {

constexpr int most_numbers = 128; // in one text
constexpr std::uint64_t most_parts = 1024;

// Of an array or at a pointer, as far as its memory goes.
std::uint64_t element_count(const Term& term, const Context& context) {
    const Type& type = *term.type;
    if (type.count != 0 || type.target->bytes() == 0) {
        return type.count;
    }
    const Block* const block = context.thread(0).block;
    const std::uint64_t pointer = loaded(term).in_first_lane(context);
    const Memory* const memory = memory_of(block, pointer);
    return memory != nullptr ? (memory->end() - host_address(block, pointer)) / type.target->bytes()
           : is_in_window(pointer, local_window) ? 1
                                                 : 0;
}

// Memory starts with one of two patterns, so that no program can rely on zeros.
bool is_unset(const Term& term, const Context& context) {
    const std::uint64_t bytes = term.type->bytes();
    if (!term.is_place || (bytes < 2 && term.type->kind != Type::Kind::boolean)) {
        return false;
    }
    std::uint64_t bits = 0;
    read_memory(context.thread(std::countr_zero(context.lanes)), term.in_first_lane(context),
                std::as_writable_bytes(std::span(&bits, 1)).first(bytes));
    const unsigned unused = 64 - 8 * bytes;
    return bits == poison_word >> unused ||
           (bytes >= 4 && bits == GPULAB_POISON_WORD * 0x100000001UL >> unused);
}

std::string pointer_text(const Type& type, std::uint64_t pointer, const Block* block,
                         Notation notation) {
    const Memory* const memory = memory_of(block, pointer);
    const std::uint64_t bytes = std::max<std::uint64_t>(type.target->bytes(), 1);
    const Region first(host_address(block, pointer), bytes);
    if (pointer == 0) {
        return "nullptr";
    }
    if (memory == nullptr) {
        return is_in_window(pointer, local_window) ? "<points to a local variable>"
               : notation == Notation::brief
                   ? "<outside>"
                   : fmt::format("{:#x} <points into no buffer>", pointer);
    }
    return notation == Notation::brief
               ? fmt::format("[{}]", (first.start - memory->start) / bytes)
               : fmt::format("<points to {}>", memory->name.empty()
                                                   ? "constant data"
                                                   : describe_part(first, *memory, memory->name));
}

std::string scalar_text(const Term& term, const Context& context, Notation notation) {
    const Type& type = *term.type;
    if (notation != Notation::hexadecimal && is_unset(term, context)) {
        return notation == Notation::brief ? "unset" : "<never set>";
    }
    const std::uint64_t bits = loaded(term).in_first_lane(context);
    const auto number = static_cast<std::int64_t>(bits);
    const auto real = std::bit_cast<double>(bits);
    if (notation == Notation::hexadecimal) {
        return type.is_real() ? fmt::format("{:a}", real)
                              : fmt::format("{:#x}", bits & ~0UL >> (64 - 8 * type.bytes()));
    }
    if (type.is_real()) {
        return notation == Notation::brief ? fmt::format("{:g}", real)
               : type.bytes() == 8         ? fmt::format("{}", real)
                                           : fmt::format("{}", static_cast<float>(real));
    }
    return type.kind == Type::Kind::pointer
               ? pointer_text(type, bits, context.thread(0).block, notation)
           : type.kind == Type::Kind::boolean        ? fmt::format("{}", bits != 0)
           : type.enumerators.contains(number)       ? type.enumerators.at(number)
           : type.kind == Type::Kind::signed_integer ? std::to_string(number)
                                                     : std::to_string(bits);
}

std::vector<std::string> with_repeats_counted(const std::vector<std::string>& parts) {
    constexpr std::ptrdiff_t fewest = 8;
    std::vector<std::string> shorter;
    for (auto part = parts.begin(); part != parts.end();) {
        const auto same = std::find_if(part, parts.end(),
                                       [&](const std::string& other) { return other != *part; }) -
                          part;
        shorter.push_back(same < fewest ? *part : fmt::format("{} ({} times)", *part, same));
        part += same < fewest ? 1 : same;
    }
    return shorter;
}

std::string text_of(const Term& term, const Context& context, Notation notation, int& room) {
    const Type& type = *term.type;
    const bool is_array = type.kind == Type::Kind::array;
    --room;
    if (type.is_scalar()) {
        return scalar_text(term, context, notation);
    }
    if (type.kind == Type::Kind::opaque) {
        return fmt::format("<{} bytes>", type.bytes());
    }
    std::vector<std::string> parts;
    const std::uint64_t count = is_array ? element_count(term, context) : type.members.size();
    for (std::uint64_t i = 0; i < count && room > 0; ++i) {
        parts.push_back(
            is_array ? text_of(unary('*', binary("+", term, constant(number_type("long"), i))),
                               context, notation, room)
                     : type.members[i].name + " = " +
                           text_of(member(term, type.members[i].name), context, notation, room));
    }
    return '{' + boost::algorithm::join(with_repeats_counted(parts), ", ") +
           (parts.size() < count ? ", ...}" : "}");
}

} // namespace

std::string value_text(const Term& term, const Context& context, Notation notation) {
    int room = most_numbers + 1;
    return text_of(term, context, notation, room);
}

std::vector<std::string> parts_of(const Term& term, const Context& context) {
    std::vector<std::string> parts;
    parts.reserve(term.type->members.size());
    for (const Type::Member& one : term.type->members) {
        parts.push_back('.' + one.name);
    }
    const std::uint64_t count = term.type->target != nullptr ? element_count(term, context) : 0;
    for (std::uint64_t i = 0; i < std::min(count, most_parts); ++i) {
        parts.push_back(fmt::format("[{}]", i));
    }
    return parts;
}

} // namespace gpulab::emulator::debug
