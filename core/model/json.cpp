#include "model/json.h"

#include "common/errors.h"
#include "common/names.h"

#include <fmt/format.h>

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in brackets
#define GPULAB_JSON_ENUM(Enum, names, what)                                                        \
    void to_json(Json& json, const Enum& value) {                                                  \
        json = std::string((names).at(static_cast<std::size_t>(value)));                           \
    }                                                                                              \
    void from_json(const Json& json, Enum& value) {                                                \
        value = parse_enum<Enum>(names, json.get<std::string>(), what);                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

// These types are not the host's alone.
namespace gpulab {

using host::Finding, host::Json, host::json_field, host::parse_enum, host::read_optional;

constexpr std::array<std::string_view, 2> severity_names{"warning", "error"};
GPULAB_JSON_ENUM(Severity, severity_names, "severity")
GPULAB_JSON(SourceLine, REQUIRED_KEYS(file, line) OPTIONAL_KEYS(text))

void to_json(Json& json, const FindingKind& value) {
    json = std::string(value.text());
}

void from_json(const Json& json, FindingKind& value) {
    value = FindingKind::from_outside(json.get<std::string>());
}

GPULAB_JSON(AnswerMap, REQUIRED_KEYS(cell_rows, cell_columns, lines))

void to_json(Json& json, const Finding& value) {
    REQUIRED_KEYS(kind, severity, message, places, advice, count);
    if (const auto& item = value.item) {
        json.update(Json{{"array", item->array},
                         {"index", item->index},
                         {"found", item->found},
                         {"expected", item->expected}});
        if (!item->map.lines.empty()) {
            json.update(Json{{"pattern", item->pattern}, {"map", item->map}});
        }
    }
}

void from_json(const Json& json, Finding& value) {
    REQUIRED_KEYS(kind, severity, message);
    OPTIONAL_KEYS(places, advice, count);
    if (json.contains("array")) {
        value.item = {json.at("array").get<std::string>(), json.at("index").get<std::uint64_t>(),
                      json.at("found").get<host::Scalar>(),
                      json.at("expected").get<host::Scalar>()};
        read_optional(json, "pattern", value.item->pattern);
        read_optional(json, "map", value.item->map);
    }
}

} // namespace gpulab

namespace gpulab::host {

GPULAB_JSON_ENUM(Status, status_names, "status")
GPULAB_JSON_ENUM(Grade, grade_names, "verdict")
GPULAB_JSON_ENUM(Role, role_names, "role")
GPULAB_JSON_ENUM(ParamType, param_type_names, "parameter type")

// clang-format off
GPULAB_JSON(Need, REQUIRED_KEYS(capability, value) OPTIONAL_KEYS(why))
GPULAB_JSON(ParamDescription, REQUIRED_KEYS(name) OPTIONAL_KEYS(help) REQUIRED_KEYS(type)
            json_field(json, "default", value.fallback, false);
            OPTIONAL_KEYS(min, max, power_of_two, choices))
GPULAB_JSON(VariantDescription, REQUIRED_KEYS(name) OPTIONAL_KEYS(summary, role, needs))
GPULAB_JSON(ExerciseDescription, REQUIRED_KEYS(name) OPTIONAL_KEYS(rules, edge_cases, libraries))
GPULAB_JSON(ParamMistake, OPTIONAL_KEYS(param) REQUIRED_KEYS(message))
GPULAB_JSON(Plan, OPTIONAL_KEYS(mistakes, needs, limits))

GPULAB_JSON(Ceilings, OPTIONAL_KEYS(read_gbps, write_gbps, copy_gbps, launch_us))
GPULAB_JSON(Time, REQUIRED_KEYS(method, median_ms) OPTIONAL_KEYS(spread, samples_ms, processes, host_ms))
GPULAB_JSON(Table, OPTIONAL_KEYS(title) REQUIRED_KEYS(columns, rows))
GPULAB_JSON(MarkedCase, REQUIRED_KEYS(id, status) OPTIONAL_KEYS(reason, findings, counts, has_right_answers, breaks_limit))
GPULAB_JSON(Mark, REQUIRED_KEYS(file, path_sum, contents_sum, suite_sum, verdict, passed, total)
            OPTIONAL_KEYS(reason, feedback, device, time, cases, reference_time, gap, estimate, reference_estimate))
// clang-format on

void to_json(Json& json, const LabDescription& value) {
    REQUIRED_KEYS(name, summary, params, variants);
    json["values"] = Json::array();
    for (const auto& [name, help] : value.values) {
        json["values"].push_back({{"name", name}, {"help", help}});
    }
    json["exercises"] = value.exercises;
}

void from_json(const Json& json, LabDescription& value) {
    REQUIRED_KEYS(name, variants);
    OPTIONAL_KEYS(summary, params, exercises, files);
    for (const Json& entry : json.value("values", Json::array())) {
        value.values.emplace_back(entry.at("name").get<std::string>(), entry.value("help", ""));
    }
}

void to_json(Json& json, const DeviceIdentity& value) {
    REQUIRED_KEYS(label, kind, name, uuid, host, pci, driver);
}

void from_json(const Json& json, DeviceIdentity& value) {
    OPTIONAL_KEYS(kind, name, uuid, host, pci, driver);
    value.label = json.value("label", value.kind);
}

void to_json(Json& json, const DeviceRecord& value) {
    json = value.identity;
    OPTIONAL_KEYS(ceilings);
}

void from_json(const Json& json, DeviceRecord& value) {
    json.get_to(value.identity);
    OPTIONAL_KEYS(ceilings);
}

void to_json(Json& json, const Series& value) {
    REQUIRED_KEYS(name, points);
}

void from_json(const Json& json, Series& value) {
    OPTIONAL_KEYS(name);
    for (const Json& point : json.at("points")) {
        if (!point.at(0).is_null() && !point.at(1).is_null()) { // NaN cannot be drawn
            value.points.push_back({point.at(0).get<double>(), point.at(1).get<double>()});
        }
    }
}

// clang-format off
GPULAB_JSON(Plot, OPTIONAL_KEYS(title, x_label, y_label) REQUIRED_KEYS(series)
            OPTIONAL_KEYS(across_cases, is_timeline))
// clang-format on

void to_json(Json& json, const CaseResult& value) {
    REQUIRED_KEYS(id, lab, variant, role, params, given, device, status, reason, findings,
                  may_skip);
    REQUIRED_KEYS(values, tolerances, metrics, time, artifacts, notes, warnings, tables, plots);
    REQUIRED_KEYS(output, rerun);
    if (value.estimate) {
        REQUIRED_KEYS(estimate);
    }
    if (value.profile) {
        json.update(Json(*value.profile));
    }
}

void read_outcome(const Json& json, CaseResult& value) {
    REQUIRED_KEYS(status);
    OPTIONAL_KEYS(reason, findings, values, tolerances, metrics, artifacts, notes, tables, plots);
}

void from_json(const Json& json, CaseResult& value) {
    REQUIRED_KEYS(id, lab, variant);
    OPTIONAL_KEYS(role, params, given, device, may_skip, time, estimate, warnings, output, rerun);
    read_outcome(json, value);
    if (json.contains("counts")) {
        value.profile = json.get<Profile>();
    }
}

void check_format(const Json& json, std::string_view origin) {
    if (!json.contains("format") || !json.at("format").is_number() || json.at("format") < 1) {
        throw UsageError(fmt::format("{} is not from gpulab: it has no format number", origin));
    }
    if (json.at("format") > results_format) {
        throw UsageError(fmt::format("{} has format {}, and this gpulab reads up to format {}; "
                                     "use a newer gpulab",
                                     origin, to_line(json.at("format")), results_format));
    }
}

} // namespace gpulab::host
