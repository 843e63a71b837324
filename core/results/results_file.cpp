#include "model/json.h"

#include "common/files.h"
#include "results/results_file.h"
#include "results/verdict.h"

#include <fmt/format.h>

namespace gpulab::host {

void to_json(Json& json, const DeviceIdentity& device) {
    json["label"] = device.label;
    json["kind"] = device.kind;
    json["name"] = device.name;
    json["uuid"] = device.uuid;
    json["host"] = device.host;
    json["pci"] = device.pci;
    json["driver"] = device.driver;
}

void from_json(const Json& json, DeviceIdentity& device) {
    read_optional(json, "kind", device.kind);
    device.label = json.value("label", device.kind);
    read_optional(json, "name", device.name);
    read_optional(json, "uuid", device.uuid);
    read_optional(json, "host", device.host);
    read_optional(json, "pci", device.pci);
    read_optional(json, "driver", device.driver);
}

void from_json(const Json& json, Ceilings& ceilings) {
    read_optional(json, "read_gbps", ceilings.read_gbps);
    read_optional(json, "write_gbps", ceilings.write_gbps);
    read_optional(json, "copy_gbps", ceilings.copy_gbps);
    read_optional(json, "launch_us", ceilings.launch_us);
}

void to_json(Json& json, const DeviceRecord& record) {
    json = record.identity;
    Json& ceilings = json["ceilings"];
    if (record.ceilings) {
        ceilings["read_gbps"] = record.ceilings->read_gbps;
        ceilings["write_gbps"] = record.ceilings->write_gbps;
        ceilings["copy_gbps"] = record.ceilings->copy_gbps;
        ceilings["launch_us"] = record.ceilings->launch_us;
    }
}

void from_json(const Json& json, DeviceRecord& record) {
    json.get_to(record.identity);
    read_optional(json, "ceilings", record.ceilings);
}

void to_json(Json& json, const Time& time) {
    json["method"] = time.method;
    json["median_ms"] = time.median_ms;
    json["spread"] = time.spread;
    json["samples_ms"] = time.samples_ms;
}

void from_json(const Json& json, Time& time) {
    json.at("method").get_to(time.method);
    json.at("median_ms").get_to(time.median_ms);
    read_optional(json, "spread", time.spread);
    read_optional(json, "samples_ms", time.samples_ms);
}

// The next six are found by argument-dependent lookup, which does not see unnamed namespaces.
static void to_json(Json& json, const Table& table) {
    json["title"] = table.title;
    json["columns"] = table.columns;
    json["rows"] = table.rows;
}

static void from_json(const Json& json, Table& table) {
    read_optional(json, "title", table.title);
    json.at("columns").get_to(table.columns);
    json.at("rows").get_to(table.rows);
}

static void to_json(Json& json, const Series& series) {
    json["name"] = series.name;
    json["points"] = series.points;
}

static void from_json(const Json& json, Series& series) {
    read_optional(json, "name", series.name);
    for (const Json& point : json.at("points")) {
        if (!point.at(0).is_null() && !point.at(1).is_null()) { // NaN cannot be drawn
            series.points.push_back({point.at(0).get<double>(), point.at(1).get<double>()});
        }
    }
}

static void to_json(Json& json, const Plot& plot) {
    json["title"] = plot.title;
    json["x_label"] = plot.x_label;
    json["y_label"] = plot.y_label;
    json["series"] = plot.series;
    json["across_cases"] = plot.across_cases;
}

static void from_json(const Json& json, Plot& plot) {
    read_optional(json, "title", plot.title);
    read_optional(json, "x_label", plot.x_label);
    read_optional(json, "y_label", plot.y_label);
    json.at("series").get_to(plot.series);
    read_optional(json, "across_cases", plot.across_cases);
}

void to_json(Json& json, const CaseResult& result) {
    json["id"] = result.id;
    json["lab"] = result.lab;
    json["variant"] = result.variant;
    json["role"] = std::string(to_text(result.role));
    json["params"] = result.params;
    json["given"] = result.given;
    json["device"] = result.device;
    json["status"] = std::string(to_text(result.status));
    json["reason"] = result.reason;
    json["may_skip"] = result.may_skip;
    json["values"] = result.values;
    json["tolerances"] = result.tolerances;
    json["metrics"] = result.metrics;
    json["time"] = result.time ? Json(*result.time) : Json();
    json["artifacts"] = result.artifacts;
    json["notes"] = result.notes;
    json["warnings"] = result.warnings;
    json["tables"] = result.tables;
    json["plots"] = result.plots;
    json["output"] = result.output;
    json["rerun"] = result.rerun;
}

void read_outcome(const Json& json, CaseResult& result) {
    const auto name = json.at("status").get<std::string>();
    const auto status = parse_status(name);
    if (!status) {
        throw std::invalid_argument(fmt::format("unknown status '{}'", name));
    }
    result.status = *status;
    read_optional(json, "reason", result.reason);
    read_optional(json, "values", result.values);
    read_optional(json, "tolerances", result.tolerances);
    read_optional(json, "metrics", result.metrics);
    read_optional(json, "artifacts", result.artifacts);
    read_optional(json, "notes", result.notes);
    read_optional(json, "tables", result.tables);
    read_optional(json, "plots", result.plots);
}

void from_json(const Json& json, CaseResult& result) {
    json.at("id").get_to(result.id);
    json.at("lab").get_to(result.lab);
    json.at("variant").get_to(result.variant);
    result.role = parse_role(json.value("role", "ours"));
    read_optional(json, "params", result.params);
    read_optional(json, "given", result.given);
    read_optional(json, "device", result.device);
    read_outcome(json, result);
    read_optional(json, "may_skip", result.may_skip);
    read_optional(json, "time", result.time);
    read_optional(json, "warnings", result.warnings);
    read_optional(json, "output", result.output);
    read_optional(json, "rerun", result.rerun);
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

namespace {

Json summary_json(const Summary& summary) {
    Json json;
    for (const Status status : all_statuses) {
        json[std::string(to_text(status))] = summary[status];
    }
    return json;
}

Json devices_json(const Results& results) {
    Json devices = results.devices;
    const auto verdicts = judge_devices(results);
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
        const DeviceVerdict& device = verdicts[i];
        devices[i]["verdict"] = device.verdict;
        devices[i]["summary"] = summary_json(device.summary);
        devices[i]["relative_time"] = device.relative_time ? Json(*device.relative_time) : Json();
    }
    return devices;
}

} // namespace

std::string results_to_json(const Results& results) {
    Json head;
    head["format"] = results_format;
    head["name"] = results.name;
    head["seed"] = results.seed;
    head["started"] = results.started;
    head["devices"] = devices_json(results);
    head["summary"] = summary_json(summarize(results.cases));
    head["absent"] = results.absent;
    head["environment"] = results.environment;

    // A case at a time, since the tree of a large run would take ten times the text's memory.
    std::string text = to_indented(head);
    text.erase(text.rfind('\n'));
    text += ",\n  \"cases\": [";
    for (const CaseResult& result : results.cases) {
        text += &result == results.cases.data() ? "\n    " : ",\n    ";
        text += to_line(result);
    }
    text += "\n  ]\n}\n";
    return text;
}

Results results_from_json(std::string_view text, std::string_view origin) {
    try {
        const Json json = parse_json(text);
        check_format(json, origin);
        Results results;
        read_optional(json, "name", results.name);
        read_optional(json, "seed", results.seed);
        read_optional(json, "started", results.started);
        read_optional(json, "environment", results.environment);
        read_optional(json, "devices", results.devices);
        read_optional(json, "absent", results.absent);
        json.at("cases").get_to(results.cases);
        return results;
    } catch (const UsageError&) {
        throw;
    } catch (const Json::parse_error& error) {
        const char* fault = error.byte > text.size() ? "is cut short" : "is not valid JSON";
        throw UsageError(fmt::format("{} {}: {}", origin, fault, cause_of(error)));
    } catch (const std::exception& error) {
        throw UsageError(fmt::format("{} does not hold results: {}", origin, cause_of(error)));
    }
}

Results read_results(const std::filesystem::path& file_or_folder) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(file_or_folder, ignored);
    const auto file = is_folder ? file_or_folder / "results.json" : file_or_folder;
    return results_from_json(read_file(file), file.string());
}

} // namespace gpulab::host
