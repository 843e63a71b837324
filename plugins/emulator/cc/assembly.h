// Reads and changes the compiler's assembly, which knows what the source does not: the variables
// that templates have made, their sizes, and what each kernel uses.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpulab::emulator {

struct Symbol {
    enum class Type { unknown, function, object };

    Type type = Type::unknown;
    bool is_defined = false;
    bool is_local = true;
    std::string section; // the directive that starts it
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    std::set<std::string> uses;

    bool is_thread_local() const {
        return section.find(".tbss") != std::string::npos ||
               section.find(".tdata") != std::string::npos;
    }
};

struct AssemblyChanges {
    std::map<std::string, std::string> new_names;
    std::set<std::string> to_export; // local symbols that other objects of the file need
    std::set<std::string> to_weaken; // those for which another object's definition counts
    std::map<std::string, std::uint64_t> margins; // unused bytes to put on both sides
    bool keeps_constructors = true;
};

class Assembly {
public:
    explicit Assembly(std::string text);

    // Those that are defined here.
    const std::map<std::string, Symbol>& symbols() const { return symbols_; }
    // The names of the groups of sections that hold code.
    const std::set<std::string>& code_groups() const { return code_groups_; }

    std::string with(const AssemblyChanges& changes) const;

private:
    std::string text_;
    std::map<std::string, Symbol> symbols_;
    std::set<std::string> code_groups_;
};

} // namespace gpulab::emulator
