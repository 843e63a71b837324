#include "model/lab.h"

#include <array>
#include <stdexcept>

namespace gpulab::host {

namespace {

constexpr std::array<std::string_view, 3> role_names{"ours", "peer", "cpu_peer"};
constexpr std::array<std::string_view, 5> type_names{"integer", "real", "boolean", "choice",
                                                     "path"};

template <class Enum>
Enum parse_name(std::span<const std::string_view> names, std::string_view name, const char* what) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) {
            return static_cast<Enum>(i);
        }
    }
    throw std::invalid_argument(std::string("unknown ") + what + " '" + std::string(name) + "'");
}

} // namespace

std::string_view to_text(Role role) {
    return role_names.at(static_cast<std::size_t>(role));
}

std::string_view to_text(ParamType type) {
    return type_names.at(static_cast<std::size_t>(type));
}

Role parse_role(std::string_view name) {
    return parse_name<Role>(role_names, name, "role");
}

ParamType parse_param_type(std::string_view name) {
    return parse_name<ParamType>(type_names, name, "parameter type");
}

} // namespace gpulab::host
