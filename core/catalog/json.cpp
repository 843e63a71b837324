#include "catalog/json.h"

namespace gpulab::host {

// These are found by argument-dependent lookup, which does not see unnamed namespaces.
static void from_json(const Json& json, Need& need) {
    json.at("capability").get_to(need.capability);
    need.value = json.at("value").get<Scalar>();
    read_optional(json, "why", need.why);
}

static void to_json(Json& json, const Need& need) {
    json["capability"] = need.capability;
    json["value"] = need.value;
    json["why"] = need.why;
}

static void from_json(const Json& json, ParamDescription& param) {
    json.at("name").get_to(param.name);
    read_optional(json, "help", param.help);
    param.type = parse_param_type(json.at("type").get<std::string>());
    read_optional(json, "default", param.fallback);
    read_optional(json, "min", param.min);
    read_optional(json, "max", param.max);
    read_optional(json, "power_of_two", param.power_of_two);
    read_optional(json, "choices", param.choices);
}

static void to_json(Json& json, const ParamDescription& param) {
    json["name"] = param.name;
    json["help"] = param.help;
    json["type"] = std::string(to_text(param.type));
    json["default"] = param.fallback ? Json(*param.fallback) : Json();
    json["min"] = param.min ? Json(*param.min) : Json();
    json["max"] = param.max ? Json(*param.max) : Json();
    json["power_of_two"] = param.power_of_two;
    json["choices"] = param.choices;
}

static void from_json(const Json& json, VariantDescription& variant) {
    json.at("name").get_to(variant.name);
    read_optional(json, "summary", variant.summary);
    variant.role = parse_role(json.value("role", "ours"));
    read_optional(json, "needs", variant.needs);
}

static void to_json(Json& json, const VariantDescription& variant) {
    json["name"] = variant.name;
    json["summary"] = variant.summary;
    json["role"] = std::string(to_text(variant.role));
    json["needs"] = variant.needs;
}

static void from_json(const Json& json, ExerciseDescription& exercise) {
    json.at("name").get_to(exercise.name);
    read_optional(json, "rules", exercise.rules);
    read_optional(json, "edge_cases", exercise.edge_cases);
}

static void to_json(Json& json, const ExerciseDescription& exercise) {
    json["name"] = exercise.name;
    json["rules"] = exercise.rules;
    json["edge_cases"] = exercise.edge_cases;
}

static void from_json(const Json& json, ParamMistake& mistake) {
    read_optional(json, "param", mistake.param);
    json.at("message").get_to(mistake.message);
}

void from_json(const Json& json, LabDescription& lab) {
    json.at("name").get_to(lab.name);
    read_optional(json, "summary", lab.summary);
    read_optional(json, "params", lab.params);
    json.at("variants").get_to(lab.variants);
    for (const Json& value : json.value("values", Json::array())) {
        lab.values.emplace_back(value.at("name").get<std::string>(), value.value("help", ""));
    }
    read_optional(json, "exercises", lab.exercises);
    read_optional(json, "files", lab.files);
}

void to_json(Json& json, const LabDescription& lab) {
    json["name"] = lab.name;
    json["summary"] = lab.summary;
    json["params"] = lab.params;
    json["variants"] = lab.variants;
    json["values"] = Json::array();
    for (const auto& [name, help] : lab.values) {
        json["values"].push_back({{"name", name}, {"help", help}});
    }
    json["exercises"] = lab.exercises;
}

void from_json(const Json& json, Plan& plan) {
    read_optional(json, "mistakes", plan.mistakes);
    read_optional(json, "needs", plan.needs);
}

} // namespace gpulab::host
