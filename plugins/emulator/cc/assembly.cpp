#include "assembly.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

namespace gpulab::emulator {
namespace {

bool in_name(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return std::isalnum(byte) != 0 || c == '_' || c == '.' || byte >= 0x80;
}

struct Statement {
    std::string_view line;
    std::string_view label;
    std::string_view operation;          // an instruction or a directive
    std::vector<std::string_view> names; // and numbers, after it

    explicit Statement(std::string_view text) : line(text) {
        for (std::size_t at = 0; at < line.size();) {
            std::size_t end = at;
            // Clang has a $ inside some names. Before one, it marks a constant.
            while (end < line.size() && (in_name(line[end]) || (line[end] == '$' && end > at))) {
                ++end;
            }
            if (end == at) {
                at = line[at] == '"' ? std::min(line.find('"', at + 1), line.size()) + 1 : at + 1;
                continue;
            }
            const std::string_view name = line.substr(at, end - at);
            if (at == 0 && line.substr(end).starts_with(':')) {
                label = name;
                return;
            }
            if (operation.empty()) {
                operation = name;
                if (name == ".string" || name.starts_with(".asci") || name == ".loc" ||
                    name == ".file") {
                    return;
                }
            } else if (line[at - 1] != '%' && line[at - 1] != '@') { // a register or a kind
                names.push_back(name);
            }
            at = end;
        }
    }

    bool starts_section() const {
        return operation == ".section" || operation == ".text" || operation == ".data" ||
               operation == ".bss";
    }
    std::uint64_t number(std::size_t index) const {
        return std::strtoull(std::string(names.at(index)).c_str(), nullptr, 0);
    }
};

template <class Visit>
void for_each_statement(std::string_view text, Visit visit) {
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find('\n', at), text.size());
        visit(Statement(text.substr(at, end - at)));
        at = end + 1;
    }
}

std::uint64_t alignment_of(const Statement& statement) {
#ifdef __x86_64__
    if (statement.operation == ".align") {
        return statement.number(0);
    }
#endif
    return std::uint64_t{1} << statement.number(0);
}

std::string renamed(const Statement& statement,
                    const std::map<std::string, std::string>& new_names) {
    std::string line;
    std::size_t done = 0;
    for (const std::string_view name :
         statement.label.empty() ? statement.names : std::vector{statement.label}) {
        if (const auto found = new_names.find(std::string(name)); found != new_names.end()) {
            const auto start = static_cast<std::size_t>(name.data() - statement.line.data());
            line.append(statement.line, done, start - done).append(found->second);
            done = start + name.size();
        }
    }
    return line.append(statement.line, done) + '\n';
}

} // namespace

Assembly::Assembly(std::string text) : text_(std::move(text)) {
    std::string section;
    std::uint64_t alignment = 1;
    Symbol* current = nullptr;
    for_each_statement(text_, [&](const Statement& statement) {
        const std::string_view operation = statement.operation;
        const auto named = [&]() -> Symbol& {
            return symbols_[std::string(statement.names.at(0))];
        };
        if (!statement.label.empty()) {
            if (!statement.label.starts_with(".L")) {
                current = &symbols_[std::string(statement.label)];
                current->is_defined = true;
                current->section = section;
                current->alignment = std::exchange(alignment, 1);
            }
        } else if (statement.starts_section()) {
            section = statement.line;
            if (section.find("comdat") != std::string::npos &&
                statement.names[0].starts_with(".text")) {
                code_groups_.emplace(statement.names.at(1));
            }
        } else if (operation == ".align" || operation == ".p2align") {
            alignment = alignment_of(statement);
        } else if (operation == ".type") {
            named().type =
                statement.line.find("function", statement.line.find(',')) != std::string_view::npos
                    ? Symbol::Type::function
                    : Symbol::Type::object;
        } else if (operation == ".size") {
            named().size = statement.number(1);
        } else if (operation == ".globl" || operation == ".global" || operation == ".weak") {
            named().is_local = false;
        } else if (operation == ".set" && statement.names.size() == 2 &&
                   symbols_.contains(std::string(statement.names[1]))) {
            named().is_defined = true;
            named().type = symbols_.at(std::string(statement.names[1])).type;
            named().uses.emplace(statement.names[1]);
        } else if (current != nullptr && (!operation.starts_with('.') ||
                                          (section == current->section &&
                                           (operation == ".quad" || operation == ".xword")))) {
            current->uses.insert(statement.names.begin(), statement.names.end());
        }
    });
    std::erase_if(symbols_, [](const auto& entry) { return !entry.second.is_defined; });
}

std::string Assembly::with(const AssemblyChanges& changes) const {
    std::string result;
    std::string tail;
    bool is_left_out = false;
    const auto name_of = [&](const std::string& name) {
        return changes.new_names.contains(name) ? changes.new_names.at(name) : name;
    };
    for_each_statement(text_, [&](const Statement& statement) {
        if (statement.starts_section()) {
            is_left_out = !changes.keeps_constructors &&
                          statement.line.find(".init_array") != std::string_view::npos;
        }
        const bool is_global = statement.operation == ".globl" || statement.operation == ".global";
        if (is_left_out ||
            (is_global && changes.to_weaken.contains(std::string(statement.names[0])))) {
            return;
        }
        // Each variable has a section of its own, so the end of that is the end of the variable.
        if (const auto margin = changes.margins.find(std::string(statement.label));
            margin != changes.margins.end()) {
            result += fmt::format("\t.zero {}\n", margin->second);
            tail +=
                fmt::format("{}\n\t.zero {}\n", symbols_.at(margin->first).section, margin->second);
        }
        result += renamed(statement, changes.new_names);
    });
    for (const std::string& name : changes.to_export) {
        result += fmt::format("\t.{0} {1}\n\t.hidden {1}\n",
                              changes.to_weaken.contains(name) ? "weak" : "globl", name_of(name));
    }
    for (const std::string& name : changes.to_weaken) {
        result += fmt::format("\t.weak {}\n", name_of(name));
    }
    return result + tail;
}

} // namespace gpulab::emulator
