// What the compiler says of the source, for a file that was built with -G.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpulab::emulator::debug {

// What the user has asked for cannot be done. The debugger says why, and goes on.
struct BadRequest : std::runtime_error {
    explicit BadRequest(const std::string& why, std::string unknown = "",
                        std::vector<std::string> choices = {})
        : runtime_error(why), name(std::move(unknown)), names(std::move(choices)) {}

    std::string name;               // that is unknown
    std::vector<std::string> names; // that are known
};

struct Type {
    enum class Kind {
        boolean,
        signed_integer,
        unsigned_integer,
        real,
        bfloat,
        pointer,
        reference,
        array,
        structure,
        opaque
    };
    struct Member {
        std::string name;
        const Type* type;
        std::uint64_t bit;
        unsigned bits = 0; // of a bit field
    };

    Kind kind = Kind::opaque;
    std::string own_name{};
    std::uint64_t own_bytes = 0;
    const Type* target = nullptr; // of a pointer, a reference or an array
    std::uint64_t count = 0;      // of an array; 0 if unknown
    std::vector<Member> members{};
    std::map<std::int64_t, std::string> enumerators{};

    std::string name() const;
    std::uint64_t bytes() const {
        return kind == Kind::array ? count * target->bytes() : own_bytes;
    }
    bool is_integer() const { return kind <= Kind::unsigned_integer; }
    bool is_real() const { return kind == Kind::real || kind == Kind::bfloat; }
    bool is_scalar() const { return kind <= Kind::pointer; }
};

// It lasts as long as the process.
const Type* keep_type(Type type);
const Type* pointer_to(const Type* target);

struct Variable {
    std::string name;
    const Type* type;
    std::optional<std::uint64_t> bits; // of a constant
    std::uint32_t offset;              // in its function's block of variables
    bool is_elsewhere;                 // the block then holds its address
    bool is_argument;
    int line;
};

struct Scope;

struct Position {
    const std::string* file = nullptr;
    int line = 0;
    const Scope* scope = nullptr;
    bool is_first_of_line = false; // so what the line declares has no value yet
};

struct Scope {
    const Scope* parent = nullptr;
    std::vector<Variable> variables;
    std::map<std::string, std::string> macros; // only in a file's
    // Only in the outermost scope of a function:
    std::string function;
    int line = 0;
    std::optional<Position> call; // if it is inlined

    const Scope& of_function() const { return function.empty() ? parent->of_function() : *this; }
};

struct Statement : Position {
    bool starts_line = false;
    bool starts_function = false;
};

// Of all files, by the numbers in their `statement` instructions.
std::vector<Statement>& statements();
// Returns the number of the file's first statement.
std::uint32_t read_tables(const char* json);

// `where` is a line, FILE:LINE or a function's name. A bare line is one of `usual_file`, or else of
// the first file. Throws BadRequest.
std::vector<std::uint32_t> find_statements(const std::string& where, const std::string* usual_file);

} // namespace gpulab::emulator::debug
