#include "expression.h"

#include <fmt/format.h>

#include <cstring>

namespace gpulab::emulator::debug {
namespace {

// They bound the depth of recursion, whatever is typed or defined.
constexpr std::size_t most_tokens = 400;
constexpr unsigned most_expansions = 200;

bool is_in_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
           (letter & 0x80) != 0;
}

std::deque<std::string> tokens_of(const std::string& text) {
    std::deque<std::string> tokens;
    for (std::size_t at = 0, end = 0; (at = text.find_first_not_of(" \t", end)) != text.npos;) {
        const bool is_number = std::isdigit(text[at + (text[at] == '.' ? 1 : 0)] & 127) != 0;
        end = at + 1;
        if (is_number || is_in_word(text[at])) {
            while (is_in_word(text[end]) ||
                   (is_number &&
                    (text[end] == '.' || ((text[end] == '-' || text[end] == '+') &&
                                          (text[end - 1] | 32) == 'e' && text[at + 1] != 'x')))) {
                ++end;
            }
        } else if (end < text.size() && text[end] != ' ' &&
                   std::strstr("== != <= >= << >> && || ->", text.substr(at, 2).c_str()) !=
                       nullptr) {
            ++end;
        }
        tokens.push_back(text.substr(at, end - at));
    }
    return tokens;
}

// From the loosest to the tightest; 0 for what is no operator.
int precedence_of(const std::string& token) {
    constexpr std::string_view levels[] = {" || ", " && ",    " | ",         " ^ ",
                                           " & ",  " == != ", " < > <= >= ", " << >> ",
                                           " @ ",  " + - ",   " * / % "};
    const auto* const found = std::ranges::find_if(levels, [&](std::string_view level) {
        return level.find(' ' + token + ' ') != level.npos;
    });
    return found == std::end(levels) ? 0 : static_cast<int>(found - levels) + 1;
}

Term literal(const std::string& token) {
    const bool is_real = !token.starts_with("0x") && token.find_first_of(".eE") != token.npos;
    char* end = nullptr;
    const std::uint64_t bits = is_real
                                   ? std::bit_cast<std::uint64_t>(std::strtod(token.c_str(), &end))
                                   : std::strtoull(token.c_str(), &end, 0);
    const std::string_view suffix = end;
    if (suffix.find_first_not_of(is_real ? "fF" : "uUlL") != suffix.npos) {
        throw BadRequest(fmt::format("'{}' is not a number", token));
    }
    if (is_real) {
        return converted(constant(number_type("double"), bits),
                         number_type(suffix.empty() ? "double" : "float"));
    }
    const bool is_unsigned = suffix.find_first_of("uU") != suffix.npos;
    const bool is_long =
        suffix.find_first_of("lL") != suffix.npos || bits >> (is_unsigned ? 32 : 31) != 0;
    return constant(number_type(is_long       ? is_unsigned ? "unsigned long" : "long"
                                : is_unsigned ? "unsigned"
                                              : "int"),
                    bits);
}

bool has_value(const Variable& variable, const Position& position) {
    return variable.is_argument ||
           variable.line < position.line + (position.is_first_of_line ? 0 : 1);
}

class Parser {
public:
    Parser(const std::string& text, const Position* position, const KnownPointers& known,
           const Context& context)
        : tokens_(tokens_of(text)), position_(position), known_(known), context_(context) {
        for (const Scope* scope = position != nullptr ? position->scope : nullptr; scope != nullptr;
             scope = scope->parent) {
            scopes_.push_back(scope);
        }
    }

    Term whole() {
        Term term = conditional();
        if (!tokens_.empty()) {
            throw BadRequest(tokens_[0] == "="
                                 ? "the debugger changes no value; to compare, write =="
                             : tokens_[0] == "(" ? "the debugger cannot call functions"
                                                 : fmt::format("'{}' is out of place", tokens_[0]));
        }
        return term;
    }

private:
    std::string take() {
        if (tokens_.empty() || ++taken_ > most_tokens) {
            throw BadRequest(tokens_.empty() ? "the expression ends too soon"
                                             : "the expression is too long");
        }
        std::string token = std::move(tokens_.front());
        tokens_.pop_front();
        return token;
    }

    bool takes(std::string_view token) {
        return !tokens_.empty() && tokens_[0] == token && !take().empty();
    }

    void expect(std::string_view token) {
        if (!takes(token)) {
            throw BadRequest(fmt::format("a '{}' is missing", token));
        }
    }

    Term conditional() {
        Term condition = operations(1);
        if (!takes("?")) {
            return condition;
        }
        Term yes = conditional();
        expect(":");
        return either(std::move(condition), std::move(yes), conditional());
    }

    Term operations(int loosest) {
        Term left = operand();
        while (!tokens_.empty() && precedence_of(tokens_[0]) >= loosest) {
            const std::string operation = take();
            Term right = operations(precedence_of(operation) + 1);
            left = operation == "@" ? repeated(std::move(left), right)
                                    : binary(operation, std::move(left), std::move(right));
        }
        return left;
    }

    Term repeated(Term first, const Term& count) const {
        if (position_ != nullptr && context_.warp == nullptr) {
            throw BadRequest("a condition cannot have an @");
        }
        const auto number = count.type->is_integer() ? loaded(count).in_first_lane(context_) : 0;
        if (!first.is_place || number == 0 || number >> 31 != 0) {
            throw BadRequest("@ stands between an element and a count, as in a[0]@8");
        }
        return {keep_type({Type::Kind::array, "", 0, first.type, number}), std::move(first.get),
                true};
    }

    // As text, so that `#define N 4 + 4` misleads here as it does in the kernel.
    void expand_macros() {
        while (!tokens_.empty() && !scopes_.empty() &&
               scopes_.back()->macros.contains(tokens_[0])) {
            if (++expansions_ > most_expansions) {
                throw BadRequest(fmt::format("the macro '{}' has no end", tokens_[0]));
            }
            const auto body = tokens_of(scopes_.back()->macros.at(take()));
            tokens_.insert(tokens_.begin(), body.begin(), body.end());
        }
    }

    // After an opening bracket. Null if no type follows.
    const Type* cast_type() {
        std::string name;
        while (!tokens_.empty() &&
               number_type(name + (name.empty() ? "" : " ") + tokens_[0]) != nullptr &&
               find_variable(tokens_[0]) == nullptr) {
            name += name.empty() ? take() : " " + take();
        }
        const Type* type = number_type(name);
        while (type != nullptr && takes("*")) {
            type = pointer_to(type);
        }
        return type;
    }

    Term operand() {
        expand_macros();
        const std::string token = take();
        if (token.size() == 1 && std::strchr("+-!~*&", token[0]) != nullptr) {
            return unary(token[0], operand());
        }
        if (token != "(") {
            return with_suffixes(std::isdigit(token[0] & 127) != 0 ||
                                         (token[0] == '.' && token != ".")
                                     ? literal(token)
                                     : named(token));
        }
        const Type* const type = cast_type();
        std::optional<Term> inner = type == nullptr ? std::optional(conditional()) : std::nullopt;
        expect(")");
        return inner ? with_suffixes(std::move(*inner)) : converted(operand(), type);
    }

    Term with_suffixes(Term term) {
        for (;;) {
            if (takes("[")) {
                if (term.type->target == nullptr) {
                    throw BadRequest(fmt::format("a {} has no elements", term.type->name()));
                }
                term = unary('*', binary("+", std::move(term), conditional()));
                expect("]");
            } else if (takes(".") || takes("->")) {
                term = member(std::move(term), take());
            } else {
                return term;
            }
        }
    }

    const Variable* find_variable(const std::string& name, bool needs_value = true) const {
        for (const Scope* scope : scopes_) {
            for (const Variable& variable : scope->variables) {
                if (variable.name == name && (!needs_value || has_value(variable, *position_))) {
                    return &variable;
                }
            }
        }
        return nullptr;
    }

    Term named(const std::string& name) {
        if (!is_in_word(name[0])) {
            throw BadRequest(fmt::format("'{}' is out of place", name));
        }
        if (const Variable* variable = find_variable(name)) {
            return variable_term(*variable);
        }
        if (const Variable* later = find_variable(name, false)) {
            throw BadRequest(
                fmt::format("'{}' has no value until line {} has run", name, later->line));
        }
        std::vector<std::string> names;
        // What a lambda has captured is a member too.
        if (const Variable* self = find_variable("this")) {
            for (const Type::Member& own : self->type->target->members) {
                if (names.emplace_back(own.name) == name) {
                    return member(variable_term(*self), name);
                }
            }
        }
        if (std::optional<Term> term = built_in(name)) {
            return *term;
        }
        if (name == "true" || name == "false" || name == "nullptr") {
            return constant(number_type("bool"), name == "true" ? 1 : 0);
        }
        for (const auto& [known, pointer] : known_) {
            if (names.emplace_back(known) == name) {
                return constant(pointer_to(pointer.element), pointer.address);
            }
        }
        for (const Scope* scope : scopes_) {
            std::ranges::transform(scope->variables, std::back_inserter(names), &Variable::name);
        }
        if (position_ != nullptr) {
            names.insert(names.end(), {"threadIdx", "blockIdx", "blockDim", "gridDim"});
        }
        throw BadRequest(fmt::format("{} is called '{}'",
                                     position_ != nullptr
                                         ? "nothing here"
                                         : "no thread is stopped, and no buffer of a launch so far",
                                     name),
                         name, names);
    }

    std::deque<std::string> tokens_;
    const Position* position_;
    const KnownPointers& known_;
    const Context& context_;
    std::vector<const Scope*> scopes_;
    std::size_t taken_ = 0;
    unsigned expansions_ = 0;
};

} // namespace

std::vector<const Variable*> local_variables(const Position& position) {
    std::vector<const Variable*> found;
    for (const Scope* scope = position.scope; scope != position.scope->of_function().parent;
         scope = scope->parent) {
        for (const Variable& variable : scope->variables) {
            if (has_value(variable, position) &&
                std::ranges::none_of(
                    found, [&](const Variable* inner) { return inner->name == variable.name; })) {
                found.push_back(&variable);
            }
        }
    }
    return found;
}

Term parse_expression(const std::string& text, const Position* position, const KnownPointers& known,
                      const Context& context) {
    return Parser(text, position, known, context).whole();
}

} // namespace gpulab::emulator::debug
