// What a plugin says about its lab.
#pragma once

#include "model/device.h"

#include <optional>

namespace gpulab::host {

enum class ParamType { integer, real, boolean, choice, path };

struct ParamDescription {
    std::string name;
    std::string help;
    ParamType type = ParamType::integer;
    std::optional<Scalar> fallback{};
    std::optional<Scalar> min{};
    std::optional<Scalar> max{};
    bool power_of_two = false;
    std::vector<std::string> choices{};
};

enum class Role { ours, peer, cpu_peer };

struct VariantDescription {
    std::string name;
    std::string summary{};
    Role role = Role::ours;
    std::vector<Need> needs{};
};

struct ExerciseDescription {
    std::string name;
    std::vector<std::string> rules{};
    std::vector<Named<Scalar>> edge_cases{};
};

struct LabDescription {
    std::string name;
    std::string summary{};
    std::vector<ParamDescription> params{};
    std::vector<VariantDescription> variants{};
    Named<std::string> values{}; // name and help
    std::vector<ExerciseDescription> exercises{};
    Named<std::string> files{}; // relative path and text
};

std::string_view to_text(Role role);
std::string_view to_text(ParamType type);

// Both throw std::invalid_argument.
Role parse_role(std::string_view name);
ParamType parse_param_type(std::string_view name);

} // namespace gpulab::host
