// The statements of a function. Braces limit the reach of names, so that inline PTX can use the
// same ones again.
#include "reader.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace gpulab::ptx {
namespace {

constexpr std::size_t most_registers = 1 << 22;

struct Declaration {
    std::string_view name;
    Operand::Kind kind;
    std::uint32_t index;
    std::uint32_t count = 0; // %r<4> declares %r0 to %r3
};

struct Scope {
    std::size_t first_declaration;
    std::size_t first_branch;
    std::map<std::string_view, std::uint32_t> labels{};
};

class BodyParser {
public:
    explicit BodyParser(const Function& function) : reader_(function.body) {
        for (const Variable& parameter : function.parameters) {
            declare(parameter);
        }
        if (function.result) {
            declare(*function.result);
        }
        scopes_.push_back({});
    }

    Body run() {
        while (!reader_.next().empty()) {
            const std::string_view start = reader_.next();
            try {
                read_statement();
            } catch (const SyntaxError&) {
                body_.instructions.push_back(
                    {.text = reader_.skip_statement(start), .line = line_});
            }
        }
        return std::move(body_);
    }

private:
    void declare(const Variable& variable) {
        declarations_.push_back({variable.name, Operand::Kind::variable,
                                 static_cast<std::uint32_t>(body_.variables.size())});
        body_.variables.push_back(variable);
    }

    void read_statement() {
        const std::string_view word = reader_.next();
        if (reader_.accept("{")) {
            scopes_.push_back({declarations_.size(), open_branches_.size()});
        } else if (reader_.accept("}")) {
            close_scope();
        } else if (word == ".loc") {
            read_line();
        } else if (word == ".pragma" || word == ".callprototype" || word == ";") {
            reader_.skip_statement(word);
        } else if (word.starts_with(".reg")) { // also .reg.b32
            read_registers();
        } else if (!word.starts_with('.')) {
            read_instruction();
        } else if (const std::optional<Space> space = space_named(word.substr(1))) {
            reader_.take();
            declare(reader_.variable(*space));
            reader_.expect(";");
        } else {
            reader_.fail("a statement");
        }
    }

    void read_line() {
        reader_.take();
        const auto file = static_cast<unsigned>(reader_.count());
        const auto number = static_cast<unsigned>(reader_.count());
        Reader rest = reader_;
        line_ = {file, number, static_cast<unsigned>(rest.count())};
        reader_.skip_line();
    }

    void read_registers() {
        std::string_view word = reader_.take().substr(4);
        word = word.empty() ? reader_.take() : word;
        const std::optional<Type> type = type_named(word.substr(word.empty() ? 0 : 1));
        if (!type) {
            reader_.fail("a register");
        }
        do {
            Declaration declared{reader_.name(), Operand::Kind::reg,
                                 static_cast<std::uint32_t>(body_.registers.size())};
            if (reader_.accept("<")) {
                declared.count = reader_.count();
                reader_.expect(">");
            }
            if (body_.registers.size() + declared.count > most_registers) {
                reader_.fail("the end of the registers");
            }
            body_.registers.resize(body_.registers.size() + std::max(declared.count, 1U), *type);
            declarations_.push_back(declared);
        } while (reader_.accept(","));
        reader_.expect(";");
    }

    // A branch may come before its label, so the two are joined here.
    void close_scope() {
        const Scope& scope = scopes_.back();
        const auto join = [&](std::size_t branch) {
            Operand& target = body_.instructions[branch].operands[0];
            const auto label = scope.labels.find(target.name);
            if (label != scope.labels.end()) {
                target = {Operand::Kind::label, label->second};
            }
            return label != scope.labels.end();
        };
        open_branches_.erase(
            std::remove_if(open_branches_.begin() + static_cast<std::ptrdiff_t>(scope.first_branch),
                           open_branches_.end(), join),
            open_branches_.end());
        if (scopes_.size() > 1) {
            declarations_.resize(scope.first_declaration);
            scopes_.pop_back();
        }
    }

    Operand named(std::string_view name) const {
        for (const Declaration& declared : declarations_ | std::views::reverse) {
            if (!name.starts_with(declared.name)) {
                continue;
            }
            const std::string_view digits = name.substr(declared.name.size());
            std::uint32_t number = 0;
            const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
            if (declared.count == 0
                    ? digits.empty()
                    : error == std::errc() && end == digits.end() && number < declared.count) {
                return {declared.kind, declared.index + number};
            }
        }
        return {.kind = name == "_" ? Operand::Kind::none : Operand::Kind::name, .name = name};
    }

    Operand read_value() {
        const bool is_negated = reader_.accept("!");
        Operand value = reader_.is_at_number() ? reader_.number() : named(reader_.name());
        value.is_negated = is_negated;
        while (reader_.accept("+") || reader_.next() == "-") {
            value.value = static_cast<std::int64_t>(0ULL + value.value + reader_.integer());
        }
        return value;
    }

    Operand read_operand() {
        if (reader_.accept("[")) {
            Operand address = read_value();
            address.is_address = true;
            if (reader_.accept(",")) { // [map, {x, y}]
                address.parts = read_list().parts;
            }
            reader_.expect("]");
            return address;
        }
        return reader_.next() == "{" || reader_.next() == "(" ? read_list() : read_value();
    }

    Operand read_list() {
        Operand list{Operand::Kind::list};
        for (const char* end = reader_.take() == "{" ? "}" : ")"; !reader_.accept(end);
             reader_.accept(",")) {
            list.parts.push_back(read_value());
        }
        return list;
    }

    void read_instruction() {
        const std::string_view start = reader_.next();
        Instruction instruction{.line = line_};
        if (reader_.accept("@")) {
            instruction.guard = read_value();
        }
        std::string_view words = reader_.name();
        if (reader_.accept(":")) {
            scopes_.back().labels[words] = body_.labels.size();
            return body_.labels.push_back(body_.instructions.size());
        }
        instruction.name = words.substr(0, words.find('.'));
        words.remove_prefix(instruction.name.size());
        for (; !words.empty() || reader_.next().starts_with('.');) {
            words = (words.empty() ? reader_.take() : words).substr(1);
            words.remove_prefix(
                instruction.modifiers.emplace_back(words.substr(0, words.find('.'))).size());
        }
        for (; reader_.next() != ";"; reader_.accept(",")) {
            instruction.operands.push_back(read_operand());
            if (reader_.accept("|")) {
                instruction.second_result = read_value();
            }
        }
        instruction.text = reader_.skip_statement(start);
        if (instruction.name == "bra" && !instruction.operands.empty()) {
            open_branches_.push_back(body_.instructions.size());
        }
        body_.instructions.push_back(std::move(instruction));
    }

    Reader reader_;
    Body body_;
    Line line_;
    std::vector<Declaration> declarations_;
    std::vector<Scope> scopes_;
    std::vector<std::size_t> open_branches_;
};

} // namespace

Body parse_body(const Function& function) {
    return BodyParser(function).run();
}

} // namespace gpulab::ptx
