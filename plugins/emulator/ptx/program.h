// PTX as data. Names are views of the text, which has to outlive them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::ptx {

enum class Space : std::uint8_t { generic, global, shared, constant, local, param };

struct Type {
    enum class Kind {
        bits,
        unsigned_integer,
        signed_integer,
        real,
        bfloat,
        tf32,
        e4m3,
        e5m2,
        pred
    };

    Kind kind = Kind::bits;
    unsigned bits = 0;  // of each part
    unsigned parts = 1; // 2 for a pair such as f16x2

    unsigned bytes() const { return bits * parts / 8; }
    bool is_signed() const { return kind == Kind::signed_integer; }
    bool is_integer() const { return kind <= Kind::signed_integer; }
    bool is_float(unsigned size) const { return kind == Kind::real && bits == size; }
    bool operator==(const Type&) const = default;
};

// These take a word with no dot, such as "f32" or "shared".
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

struct Operand {
    enum class Kind {
        none, // _
        reg,
        integer,
        real,     // `value` has the bits of a double
        real32,   // or of a float
        variable, // one of the function's own
        name,     // anything else: a special register, or something of the module
        label,
        list // {a, b} or (a, b)
    };

    Kind kind = Kind::none;
    std::uint32_t index = 0; // of the register, variable or label
    std::int64_t value = 0;  // a number, or what is added to an address
    std::string_view name{};
    bool is_negated = false;
    bool is_address = false;
    std::vector<Operand> parts{};
};

struct Line {
    unsigned file = 0;
    unsigned number = 0; // 0 if unknown
    unsigned column = 0;
};

struct Instruction {
    std::string_view text; // all of it, for messages
    std::string_view name; // "ld"; empty if the text could not be read
    std::vector<std::string_view> modifiers{};
    std::vector<Operand> operands{};
    std::optional<Operand> second_result{}; // the p of d|p
    std::optional<Operand> guard{};
    Line line{};
};

struct Variable {
    // An address in the initial value, or one byte of it.
    struct Reference {
        std::uint64_t at;
        std::string_view name;
        std::int64_t offset;
        std::optional<unsigned> byte;
    };

    std::string_view name;
    Space space = Space::global;
    std::uint64_t alignment = 1;
    std::uint64_t bytes = 0;
    std::uint64_t element_bytes = 0;
    bool is_extern = false;
    bool is_visible = false;
    bool is_pointer = false;
    std::vector<std::byte> initial{}; // zeros follow it
    std::vector<Reference> references{};
};

struct Function {
    std::string_view name;
    bool is_kernel = false;
    std::vector<Variable> parameters{};
    std::optional<Variable> result{};
    unsigned most_threads = ~0U;
    std::array<unsigned, 3> cluster{}; // zeros unless the kernel fixes its size
    std::string_view body{};           // read only when it is needed
};

struct Module {
    std::map<std::string_view, Function> functions; // those that it defines
    std::map<std::string_view, Variable> variables;
    std::map<unsigned, std::string> files;
};

// A function as it is written.
struct Body {
    std::vector<Type> registers;
    std::vector<Variable> variables; // its parameters come first, and then its result
    std::vector<Instruction> instructions;
    std::vector<std::size_t> labels; // the instruction that each stands before
};

struct SyntaxError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

Module parse_module(std::string_view text);
// It throws nothing: what cannot be read becomes an instruction with no name.
Body parse_body(const Function& function);

} // namespace gpulab::ptx
