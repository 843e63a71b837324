// Only the plain case is caught: a free function of the program's own, whose name means nothing
// else.
#include "rewrite.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

using Positions = std::map<std::string_view, std::size_t>;

// The functions that are declared outside classes with none of CUDA's keywords for the device.
Positions host_functions(const Source& source, const std::vector<Declaration>& declarations) {
    Positions found;
    std::set<std::string_view> others;
    for (std::size_t at = 1; at < source.end();) {
        const bool is_declared = source[at].is_word() && source[at + 1] == "(" &&
                                 !source[at].in_system_header &&
                                 (source[at - 1].is_word() || source.is(at - 1, {"*", "&"})) &&
                                 source.is(source.after(at + 1), {"{", ";"});
        if (is_declared) {
            const std::size_t start = source.statement_start(at);
            if (source.is(source.find(start, {"constexpr", "consteval", "=", "(", ";"}), {"("})) {
                found.try_emplace(source[at].text, at);
            } else {
                others.insert(source[at].text);
            }
        }
        at = source[at] == "{" && opens_namespace(source, at) ? at + 1 : source.after(at);
    }
    for (std::size_t at = 1; at < source.end() && !found.empty(); ++at) {
        if (source[at].in_system_header && source[at + 1] == "(") {
            found.erase(source[at].text);
        }
    }
    for (const Declaration& declaration : declarations) {
        if (declaration.is_for_device || declaration.is_kernel) {
            found.erase(source[declaration.name].text);
        }
    }
    std::erase_if(found, [&](const auto& entry) { return others.contains(entry.first); });
    return found;
}

// A parameter, a variable or a member may have the same name.
bool is_only_called(const Source& source, const Declaration& function, std::string_view name) {
    for (std::size_t at = function.start; at < function.end; ++at) {
        const bool is_declared = source[at - 1].is_word() && !source.is(at - 1, {"return", "else"});
        if (source[at] == name &&
            (source[at + 1] != "(" || is_declared || source.is(at - 1, {".", "->", "::"}))) {
            return false;
        }
    }
    return true;
}

} // namespace

void check_calls_from_device(const Source& source, const std::vector<Declaration>& declarations) {
    const Positions on_host = host_functions(source, declarations);
    for (const Declaration& function : declarations) {
        if (!function.has_device_code() || function.is_for_host ||
            source[function.body].in_system_header) {
            continue;
        }
        for (std::size_t at = function.body; at < function.end; ++at) {
            const auto callee = on_host.find(source[at].text);
            if (callee != on_host.end() && is_only_called(source, function, callee->first)) {
                const Token& declared = source[callee->second];
                source.fail(at, fmt::format("device code calls '{}', which is a host function; put "
                                            "__device__ before it at {}:{}, "
                                            "or __host__ __device__ if the host calls it too",
                                            declared.text, declared.file, declared.line));
            }
        }
    }
}

} // namespace gpulab::emulator
