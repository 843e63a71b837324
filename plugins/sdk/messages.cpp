#include "messages.h"

#include <nlohmann/json.hpp>

namespace gpulab::detail {

namespace {

using Json = nlohmann::ordered_json;

// In the order of their enums.
constexpr std::array capability_names{"kind",
                                      "compute_capability",
                                      "cooperative_launch",
                                      "max_threads_per_block",
                                      "shared_memory_per_block",
                                      "memory",
                                      "multiprocessors"};
constexpr std::array type_names{"integer", "real", "boolean", "choice", "path"};
constexpr std::array role_names{"ours", "peer", "cpu_peer"};
constexpr std::array rule_names{"one_cooperative_launch", "shuffles"};
constexpr std::array library_names{"cub", "thrust", "cublas", "curand"};

template <class Names, class Enum>
const char* name_of(const Names& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

Scalar read_scalar(const Json& json) {
    switch (json.type()) {
    case Json::value_t::boolean:
        return json.get<bool>();
    case Json::value_t::number_unsigned:
        return json.get<std::uint64_t>();
    case Json::value_t::number_integer:
        return json.get<std::int64_t>();
    case Json::value_t::number_float:
        return json.get<double>();
    default:
        return json.get<std::string>();
    }
}

Json value_json(const WrongItem::Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json scalar_json(const Scalar& scalar) {
    return value_json(scalar.held);
}

// A name that was recorded twice keeps its last value.
Json object_json(const Named<Scalar>& entries) {
    Json object = Json::object();
    for (const auto& [name, value] : entries) {
        object[name] = scalar_json(value);
    }
    return object;
}

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
    Json list = Json::array();
    for (const auto& item : items) {
        list.push_back(convert(item));
    }
    return list;
}

Json need_json(const Need& need) {
    return {{"capability", name_of(capability_names, need.capability)},
            {"value", scalar_json(need.value)},
            {"why", need.why}};
}

Json param_json(const Param& param) {
    Json json{{"name", param.name},
              {"help", param.help},
              {"type", name_of(type_names, param.type)},
              {"power_of_two", param.only_powers_of_two},
              {"choices", param.choices}};
    const auto add = [&](const char* key, const std::optional<Scalar>& value) {
        if (value) {
            json[key] = param.type == ParamType::real ? Json(scalar_json(*value).get<double>())
                                                      : scalar_json(*value);
        }
    };
    add("default", param.default_value);
    add("min", param.min);
    add("max", param.max);
    return json;
}

Json variant_json(const Variant& variant) {
    return {{"name", variant.name},
            {"summary", variant.summary},
            {"role", name_of(role_names, variant.role)},
            {"needs", list_json(variant.requirements, need_json)}};
}

Json exercise_json(const Exercise& exercise) {
    return {
        {"name", exercise.name},
        {"rules", list_json(exercise.rules, [](Rule rule) { return name_of(rule_names, rule); })},
        {"libraries", list_json(exercise.libraries,
                                [](Library library) { return name_of(library_names, library); })},
        {"edge_cases", list_json(exercise.cases, object_json)}};
}

Json limit_json(const CaseLimit& applied) {
    const Limit& limit = applied.limit;
    Json json{{"count", count_name(limit.count)},
              {limit.is_upper ? "at_most" : "at_least", applied.bound},
              {"advice", limit.advice}};
    if (limit.times) {
        json["times"] = count_name(*limit.times);
    }
    return json;
}

Json finding_json(const Finding& finding) {
    Json json{{"kind", finding.kind.text()},
              {"severity", finding.is_error() ? "error" : "warning"},
              {"message", finding.message},
              {"advice", finding.advice}};
    if (const auto& item = finding.item) {
        json["array"] = item->array;
        json["index"] = item->index;
        json["found"] = value_json(item->found);
        json["expected"] = value_json(item->expected);
        json["pattern"] = item->pattern;
        json["map"] = {{"cell_rows", item->map.cell_rows},
                       {"cell_columns", item->map.cell_columns},
                       {"lines", item->map.lines}};
    }
    return json;
}

Json table_json(const Table& table) {
    return {{"title", table.title}, {"columns", table.columns}, {"rows", table.rows}};
}

Json plot_json(const Plot& plot) {
    const auto series_json = [](const Series& series) {
        return Json{{"name", series.name}, {"points", series.points}};
    };
    return {{"title", plot.title},
            {"x_label", plot.x_label},
            {"y_label", plot.y_label},
            {"series", list_json(plot.series, series_json)},
            {"across_cases", plot.across_cases},
            {"is_timeline", plot.is_timeline}};
}

Device read_device(const Json& json) {
    Device device;
    json.at("name").get_to(device.name);
    json.at("kind").get_to(device.kind);
    json.at("compute_capability").get_to(device.compute_capability);
    json.at("cooperative_launch").get_to(device.cooperative_launch);
    json.at("max_threads_per_block").get_to(device.max_threads_per_block);
    json.at("shared_memory_per_block").get_to(device.shared_memory_per_block);
    json.at("memory").get_to(device.memory);
    json.at("multiprocessors").get_to(device.multiprocessors);
    return device;
}

// A message may quote a line of a user's file, which need not be UTF-8.
std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

Request read_request(const char* json) {
    const Json parsed = Json::parse(json);
    Request request;
    parsed.at("variant").get_to(request.variant);
    for (const auto& param : parsed.at("params").items()) {
        request.params.emplace_back(param.key(), read_scalar(param.value()));
    }
    parsed.at("given").get_to(request.given);
    if (parsed.contains("device")) {
        request.device = read_device(parsed.at("device"));
        parsed.at("seed").get_to(request.seed);
        request.profile = parsed.value("profile", false);
        parsed.at("timing").get_to(request.timing);
        request.artifact_dir = parsed.at("artifact_dir").get<std::string>();
        request.is_solution = parsed.value("solution", false);
    }
    return request;
}

std::string write_description(const Contents& contents, const Definition& lab) {
    const auto help_json = [](const auto& value) {
        return Json{{"name", value.first}, {"help", value.second}};
    };
    Json files = Json::object();
    for (const LabFile* file = contents.files; file->path != nullptr; ++file) {
        // The data may hold the answers.
        if (!std::string_view(file->path).starts_with("data/")) {
            files[file->path] = std::string(file->begin, file->end);
        }
    }
    return dump({{"name", contents.name},
                 {"summary", lab.summary},
                 {"backend", contents.backend},
                 {"params", list_json(lab.params, param_json)},
                 {"variants", list_json(lab.variants, variant_json)},
                 {"values", list_json(lab.values, help_json)},
                 {"exercises", list_json(lab.exercises, exercise_json)},
                 {"files", files}});
}

std::string write_plan(const Plan& plan, const std::vector<CaseLimit>& limits) {
    const auto mistake_json = [](const auto& mistake) {
        return Json{{"param", mistake.first}, {"message", mistake.second}};
    };
    return dump({{"mistakes", list_json(plan.mistakes, mistake_json)},
                 {"needs", list_json(plan.requirements, need_json)},
                 {"limits", list_json(limits, limit_json)}});
}

std::string write_reply(const Reply& reply) {
    Json json{{"status", reply.status},
              {"reason", reply.reason},
              {"machine_fault", reply.is_machine_fault},
              {"findings", list_json(reply.findings, finding_json)},
              {"checks", reply.checks},
              {"values", object_json(reply.values)},
              {"tolerances", object_json(reply.tolerances)},
              {"metrics", object_json(reply.metrics)},
              {"artifacts", object_json(reply.artifacts)},
              {"notes", reply.notes},
              {"tables", list_json(reply.tables, table_json)},
              {"plots", list_json(reply.plots, plot_json)}};
    if (reply.traffic) {
        json["traffic"] = {{"read", reply.traffic->read}, {"written", reply.traffic->written}};
    }
    return dump(json);
}

} // namespace gpulab::detail
