// What stands outside functions: variables, the heads of functions, and the names of source files.
#include "reader.h"

#include <algorithm>
#include <bit>

namespace gpulab::ptx {
namespace {

// name, generic(name) or either + offset
Variable::Reference read_reference(Reader& reader, std::uint64_t at) {
    const bool is_generic = reader.accept("generic") && reader.accept("(");
    Variable::Reference reference{at, reader.name()};
    if (is_generic) {
        reader.expect(")");
    }
    if (reader.accept("+") || reader.next() == "-") {
        reference.offset = reader.integer();
    }
    return reference;
}

void read_element(Reader& reader, Variable& variable) {
    const std::uint64_t at = variable.initial.size();
    std::uint64_t bits = 0;
    if (!reader.is_at_number()) {
        variable.references.push_back(read_reference(reader, at));
    } else if (bits = reader.number().value; reader.accept("(")) { // 0xFF00(name) is its byte 1
        variable.references.push_back(read_reference(reader, at));
        variable.references.back().byte = std::countr_zero(bits) / 8 % 8;
        reader.expect(")");
    }
    for (std::uint64_t i = 0; i < variable.element_bytes; ++i, bits >>= 8) {
        variable.initial.push_back(static_cast<std::byte>(bits));
    }
}

Variable read_variable(Reader& reader, Space space) {
    Variable variable = reader.variable(space);
    if (reader.accept("=")) {
        while (reader.next() != ";") {
            if (!reader.accept("{") && !reader.accept("}") && !reader.accept(",")) {
                read_element(reader, variable);
            }
        }
    }
    reader.expect(";");
    variable.bytes = std::max<std::uint64_t>(variable.bytes, variable.initial.size());
    for (const Variable::Reference& reference : variable.references) {
        if (!reference.byte && variable.element_bytes != 8) {
            throw SyntaxError("an address in " + std::string(variable.name) + " needs 64 bits");
        }
    }
    return variable;
}

std::vector<Variable> read_parameters(Reader& reader) {
    std::vector<Variable> parameters;
    for (const bool has_list = reader.accept("("); has_list && !reader.accept(")");
         reader.accept(",")) {
        reader.expect(".param");
        parameters.push_back(reader.variable(Space::param));
    }
    return parameters;
}

void read_function(Reader& reader, bool is_kernel, Module& module) {
    const std::vector<Variable> results = read_parameters(reader);
    Function function{reader.name(), is_kernel, read_parameters(reader)};
    if (!results.empty()) {
        function.result = results.front();
    }
    while (!reader.next().empty() && reader.next() != "{" && reader.next() != ";") {
        const std::string_view word = reader.take();
        if (word != ".maxntid" && word != ".reqnctapercluster") {
            continue;
        }
        std::array<unsigned, 3> sizes = {1, 1, 1};
        for (std::size_t i = 0; i < sizes.size() && (i == 0 || reader.accept(",")); ++i) {
            sizes[i] = reader.count();
        }
        if (word == ".maxntid") {
            function.most_threads = sizes[0] * sizes[1] * sizes[2];
        } else {
            function.cluster = sizes;
        }
    }
    if (!reader.accept(";")) {
        function.body = reader.skip_braces(reader.next());
        module.functions.insert_or_assign(function.name, function);
    }
}

} // namespace

Module parse_module(std::string_view text) {
    Module module;
    for (Reader reader(text); !reader.next().empty();) {
        const bool is_extern = reader.accept(".extern");
        const bool is_visible =
            reader.accept(".visible") || reader.accept(".weak") || reader.accept(".common");
        const std::string_view word = reader.next();
        if (word == ".version" || word == ".target" || word == ".address_size") {
            reader.skip_line();
        } else if (word == ".pragma" || word == ".alias") {
            reader.skip_statement(word);
        } else if (reader.accept(".section")) {
            reader.take();
            reader.skip_braces(reader.next());
        } else if (reader.accept(".file")) {
            std::string& path = module.files[reader.count()];
            for (path = reader.string(); reader.accept(",");) {
                reader.integer();
            }
        } else if (reader.accept(".entry") || reader.accept(".func")) {
            read_function(reader, word == ".entry", module);
        } else if (const std::optional<Space> space =
                       space_named(word.substr(word.starts_with('.') ? 1 : 0))) {
            reader.take();
            Variable variable = read_variable(reader, *space);
            variable.is_extern = is_extern;
            variable.is_visible = is_visible;
            module.variables.insert_or_assign(variable.name, std::move(variable));
        } else {
            reader.fail("a variable or a function");
        }
    }
    return module;
}

} // namespace gpulab::ptx
