#include "rewrite.h"

#include <fmt/format.h>

#include <cctype>

namespace gpulab::emulator {
namespace {

bool is_type_word(const Source& source, std::size_t at) {
    return source.is(at, {"void", "bool", "char", "short", "int", "long", "float", "double",
                          "signed", "unsigned", "auto"});
}

bool is_qualifier(const Source& source, std::size_t at) {
    return source.is(at, {"const", "volatile", "struct", "class", "enum", "union", "typename",
                          "register", "__restrict", "__attribute__"});
}

struct Parameter {
    std::size_t name; // or where one would go
    bool is_named = false;
    bool is_pack = false;
    std::size_t end = 0; // its comma or parenthesis
};

// The name is the first word that comes after a whole type.
Parameter read_parameter(const Source& source, std::size_t at, std::size_t close) {
    Parameter found{};
    bool has_type = false;
    for (; at < close && !source.is(at, {",", "=", ")"}) && !found.is_named; ++at) {
        if (source.reads(at, {"[", "["}) || source[at - 1] == "__attribute__" ||
            source[at - 1] == "decltype") {
            at = source.after(at) - 1;
        } else if (source[at] == "[") {
            break;
        } else if (source[at] == "<") {
            at = source.template_end(at);
        } else if (source[at].is_word() && !is_qualifier(source, at)) {
            found.is_named = has_type && !is_type_word(source, at) && source[at - 1] != "::" &&
                             source[at + 1] != "::";
            has_type = true;
        }
        found.is_pack |= source[at] == ".";
    }
    found.name = found.is_named ? at - 1 : at;
    // What follows may close the parenthesis of `float (*name)(float)`, or be a default value.
    while (at < close && source[at] != ",") {
        at = source[at] == "<" && source[source.template_end(at)] == ">" ? source.template_end(at)
                                                                         : source.after(at);
    }
    found.end = at;
    return found;
}

// <emulator/kernel.h> shows the result.
void rewrite_kernel(Source& source, const Declaration& kernel, bool is_clang) {
    std::string bounds;
    for (std::size_t at = kernel.start; at < (kernel.body != 0 ? kernel.body : kernel.end);
         at = source.after(at)) {
        if (source.reads(at, {"__launch_bounds__", "("})) {
            const std::size_t close = source.after(at + 1) - 1;
            bounds = ", " + source.joined(at + 2, close);
            source.take(at, close + 1);
        }
    }
    if (kernel.body == 0) {
        return;
    }
    // The assembly has to show which function a description belongs to.
    source.text(kernel.keyword) = is_clang ? "__attribute__((noinline))" : "__attribute__((noipa))";
    std::string parameters;
    std::string types;
    std::string arguments;
    const std::size_t close = source.after(kernel.parameters) - 1;
    const bool has_none = source.reads(kernel.parameters, {"(", "void", ")"});
    for (std::size_t at = kernel.parameters + 1, count = 0; at < close && !has_none; ++count) {
        const Parameter parameter = read_parameter(source, at, close);
        const std::string outer = fmt::format("gpulab_{}", count);
        const char* dots = parameter.is_pack ? "..." : "";
        parameters +=
            fmt::format("{}[[maybe_unused]] ::gpulab::emulator::Parameter<decltype({})>{} {}",
                        count == 0 ? "" : ", ", outer, dots,
                        parameter.is_named ? source[parameter.name].text : "");
        types += fmt::format(", decltype({}){}", outer, dots);
        arguments += fmt::format(", {}{}", outer, dots);
        source.text(parameter.name) =
            fmt::format(" {} {}", outer, parameter.is_named ? "" : source[parameter.name].text);
        at = parameter.end + 1;
    }
    const Token& name = source[kernel.name];
    for (std::size_t at = kernel.body; at < kernel.end; ++at) {
        if (source.is(at, {"__func__", "__FUNCTION__"})) {
            source.text(at) = fmt::format("\"{}\"", name.text);
        }
    }
    source.text(kernel.body) +=
        fmt::format(" [[maybe_unused]] auto gpulab_body = []({}) __attribute__(({})) -> void {{",
                    parameters, body_attribute_mark);
    source.text(kernel.end) +=
        fmt::format("; static constexpr gpulab_emulator_kernel {0} = "
                    "::gpulab::emulator::describe_kernel<decltype(gpulab_body){1}>("
                    "\"{2}\", {{\"{3}\", {4}}}{5}); ::gpulab::emulator::start<{6}>({0}{7}); }}",
                    kernel_description, types, name.text, name.file, name.line, bounds,
                    types.empty() ? "" : types.substr(2), arguments);
}

// Outside a function the name is given to the emulator's own array. Inside one, where GCC would
// lose that label in a template, T name[] becomes a reference: T (&name)[] = ...
void rewrite_dynamic_shared(Source& source, const Declaration& shared, std::size_t storage,
                            bool is_in_function) {
    source.text(storage) =
        is_in_function ? "" : R"(extern "C" __attribute__((visibility("default"))) __thread)";
    for (std::size_t at = shared.keyword; at < shared.end;) {
        const std::size_t bracket = source.find(at, {"[", ";"});
        if (!source.reads(bracket, {"[", "]"})) {
            source.fail(shared.keyword, "dynamic shared memory is declared as an array with no "
                                        "size: extern __shared__ float name[];");
        }
        at = source.find(bracket, {",", ";"});
        const std::string_view name = source[bracket - 1].text;
        if (is_in_function) {
            source.text(at).insert(
                0,
                fmt::format(" = *static_cast<decltype(&{})>(::gpulab::emulator::dynamic_shared())",
                            name));
            source.text(bracket - 1) = fmt::format("(&{})", name);
        } else {
            source.text(at).insert(0, " __asm__(\"gpulab_emulator_shared_memory\")");
        }
    }
}

void rewrite_variable(Source& source, const Declaration& variable, bool is_in_function,
                      VariableNames& names) {
    // Only nvcc allows it after the keyword, and the variable is aligned more strictly anyway.
    const std::size_t alignment = source.find(variable.keyword, {"alignas", ";", "=", "{"});
    if (source[alignment] == "alignas") {
        source.take(alignment, source.after(alignment + 1));
    }
    const std::size_t storage = source.find(variable.start, {"extern", ";"});
    const bool is_extern = storage < variable.end && !source[storage + 1].text.starts_with('"');
    if (is_extern) {
        if (variable.is_shared) {
            rewrite_dynamic_shared(source, variable, storage, is_in_function);
        }
        return;
    }
    // Each resident block has an operating-system thread to itself.
    source.text(variable.keyword) =
        fmt::format("__attribute__((used, aligned({}))) {}", variable_alignment,
                    variable.is_shared ? "thread_local" : "");
    std::set<std::string>& words = variable.is_managed    ? names.managed
                                   : variable.is_constant ? names.constant
                                                          : names.device;
    for (std::size_t at = variable.keyword; at < variable.end && !variable.is_shared; ++at) {
        words.emplace(source[at].text);
        at = source[at] == "=" ? source.find(at, {",", ";"}) : at;
    }
}

// k<<<shape>>>(arguments)  ->  (configure({}, shape), k(arguments))
void rewrite_launch(Source& source, std::size_t open) {
    std::size_t close = open + 3;
    while (close < source.end() && source[close] != ";" &&
           !source.reads(close, {">", ">", ">", "("})) {
        close = source.after(close);
    }
    const std::size_t start = source.expression_start(open);
    if (start == open || source[close] != ">") {
        source.fail(open, "a launch is written kernel<<<blocks, threads>>>(arguments)");
    }
    // GCC takes a > between braces for the end of a template's arguments, but not one in
    // parentheses.
    for (std::size_t at = start; at < open; at = source.after(at)) {
        if (source[at] == "{" && source.find(at + 1, {">", "}"}) + 1 < source.after(at)) {
            source.text(source.expression_start(at)).insert(0, "(");
            source.text(source.after(at) - 1) += ")";
        }
    }
    const std::string kernel = source.take(start, open);
    source.take(open, open + 3);
    source.take(close, close + 3);
    source.text(start) = " (::gpulab::emulator::configure({}, ";
    source.text(close) = "), " + kernel;
    source.text(source.after(close + 3) - 1) += ")";
}

bool is_whole_statement(const Source& source, std::size_t call) {
    if (source[source.after(call + 1)] != ";") {
        return false;
    }
    const std::size_t start =
        call >= 4 && source.reads(call - 3, {"(", "void", ")"}) ? call - 3 : call;
    return source.is(start - 1, {";", "{", "}", "else", "do"}) ||
           (source[start - 1] == ")" &&
            source.is(source.before(start) - 1, {"if", "for", "while"}));
}

bool is_runtime_name(std::string_view word) {
    return word.size() > 4 && word.starts_with("cuda") &&
           std::isupper(static_cast<unsigned char>(word[4])) != 0;
}

} // namespace

VariableNames rewrite_syntax(Source& source, const std::vector<Declaration>& declarations,
                             bool is_clang) {
    VariableNames names;
    std::set<std::string_view> runtime_functions;
    std::vector<bool> is_namespace = {true}; // for each open brace
    auto next = declarations.begin();
    for (std::size_t at = 1; at < source.end(); ++at) {
        const Token& token = source[at];
        if (token == "{") {
            is_namespace.push_back(is_namespace.back() && opens_namespace(source, at));
        } else if (token == "}" && is_namespace.size() > 1) {
            is_namespace.pop_back();
        } else if (is_cuda_keyword(token)) {
            source.text(at).clear();
        } else if (token == "<" && source.reads(at, {"<", "<", "<"}) &&
                   source[at - 1] != "operator") {
            rewrite_launch(source, at);
        } else if (is_runtime_name(token.text) && source[at + 1] == "(") {
            if (token.in_system_header) {
                runtime_functions.insert(token.text);
            } else if (runtime_functions.contains(token.text) && !is_namespace.back() &&
                       is_whole_statement(source, at)) {
                source.text(at).insert(
                    0, fmt::format("::gpulab::emulator::IgnoredResult(\"{}\"), ", token.text));
            }
        }
        if (next != declarations.end() && next->keyword == at) {
            if (!next->is_function) {
                rewrite_variable(source, *next, !is_namespace.back(), names);
            } else if (next->is_kernel && next->name != 0) {
                rewrite_kernel(source, *next, is_clang);
            }
            ++next;
        }
    }
    return names;
}

} // namespace gpulab::emulator
