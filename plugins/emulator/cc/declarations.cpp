#include "declarations.h"

namespace gpulab::emulator {
namespace {

// Finds the parameters of a function. A variable has none.
void find_parameters(const Source& source, Declaration& found) {
    for (std::size_t at = found.keyword; at < source.end() && !source.is(at, {";", "{", "=", "["});
         at = source.after(at)) {
        if (source[at] == "operator") {
            found.parameters = source.find(at + (source[at + 1] == "(" ? 3 : 1), {"(", ";"});
            return;
        }
        const bool is_name = source[at].is_word() && !is_cuda_keyword(source[at]);
        if (source.is(at, {"__attribute__", "__launch_bounds__", "alignas", "decltype",
                           "__typeof__", "__cluster_dims__"}) ||
            (!is_name && source.reads(at + 1, {"[", "["}))) {
            ++at;
        } else if (is_name) {
            const std::size_t name = at;
            at = source[at + 1] == "<" ? source.template_end(at + 1) : at;
            // Neither `float (*pointer)(float)` nor `Point origin(0, 0)`.
            if (source[at + 1] == "(" && !source.is(at + 2, {"*", "&", "-"}) &&
                !source[at + 2].is_number()) {
                found.name = name;
                found.parameters = at + 1;
                return;
            }
        }
    }
}

// A constructor's initialisers may have braces too.
void find_body(const Source& source, std::size_t from, Declaration& found) {
    std::size_t at = source.find(from, {"{", ";"});
    const bool has_initialisers = source.find(from, {":", "{", ";"}) < at;
    while (has_initialisers && source[at] == "{" && !source.is(at - 1, {")", "}", "."})) {
        at = source.find(source.after(at), {"{", ";"});
    }
    found.body = source[at] == "{" ? at : 0;
    found.end = source.after(at) - 1;
}

Declaration read_declaration(const Source& source, std::size_t keyword) {
    Declaration found{source.statement_start(keyword), keyword};
    const bool is_lambda = source[keyword - 1] == "]" && source[keyword - 2] != "]";
    if (!is_lambda) {
        find_parameters(source, found);
    }
    found.is_function = is_lambda || found.parameters != 0;
    if (found.is_function) {
        find_body(source, is_lambda ? keyword : found.parameters, found);
    } else {
        found.end = source.find(keyword, {";"});
    }
    const std::size_t last =
        found.parameters != 0 ? found.parameters : source.find(keyword, {";", "{", "="});
    for (std::size_t at = keyword; at < last; ++at) {
        found.is_kernel |= source[at] == "__global__";
        found.is_for_device |= source.is(at, {"__device__", "__constant__"});
        found.is_for_host |= source[at] == "__host__";
        found.is_shared |= source[at] == "__shared__";
        found.is_managed |= source[at] == "__managed__";
        found.is_constant |= source[at] == "__constant__";
    }
    return found;
}

} // namespace

bool is_cuda_keyword(const Token& token) {
    const std::string_view word = token.text;
    return word.starts_with("__") &&
           (word == "__global__" || word == "__device__" || word == "__host__" ||
            word == "__shared__" || word == "__constant__" || word == "__managed__");
}

std::vector<Declaration> marked_declarations(const Source& source) {
    std::vector<Declaration> all;
    for (std::size_t at = 1; at < source.end(); ++at) {
        if (is_cuda_keyword(source[at])) {
            const Declaration& found = all.emplace_back(read_declaration(source, at));
            at = found.parameters != 0 ? found.parameters : source.find(at, {";", "{", "="});
        }
    }
    return all;
}

bool opens_namespace(const Source& source, std::size_t brace) {
    const std::size_t start = source.statement_start(brace);
    return source[brace - 1].text.starts_with('"') || source[start] == "namespace" ||
           source.reads(start, {"inline", "namespace"});
}

} // namespace gpulab::emulator
