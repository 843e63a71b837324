#include "results/comparison_file.h"

#include "common/files.h"
#include "model/json.h"
#include "results/results_file.h"

#include <fmt/format.h>

namespace gpulab::host {
namespace {

Change parse_change(const std::string& name) {
    for (int i = 0; i <= static_cast<int>(Change::unchanged); ++i) {
        if (to_text(static_cast<Change>(i)) == name) {
            return static_cast<Change>(i);
        }
    }
    throw std::invalid_argument(fmt::format("unknown change '{}'", name));
}

Json case_json(const CaseChange& change) {
    Json json;
    json["id"] = change.id;
    json["device"] = change.device;
    json["change"] = std::string(to_text(change.change));
    json["regression"] = is_regression(change.change);
    json["detail"] = change.detail;
    json["old_ms"] = change.old_ms ? Json(*change.old_ms) : Json();
    json["new_ms"] = change.new_ms ? Json(*change.new_ms) : Json();
    json["rerun"] = change.rerun;
    return json;
}

Comparison comparison_of(const Json& json) {
    Comparison comparison{json.at("baseline"), json.at("threshold")};
    json.at("notes").get_to(comparison.notes);
    json.at("compared").get_to(comparison.compared);
    json.at("complete").get_to(comparison.complete);
    for (const Json& change : json.at("environment")) {
        comparison.environment.push_back({change.at("name"), change.at("old"), change.at("new")});
    }
    for (const Json& entry : json.at("cases")) {
        CaseChange change{entry.at("id"), entry.at("device"), parse_change(entry.at("change")),
                          entry.at("detail")};
        read_optional(entry, "old_ms", change.old_ms);
        read_optional(entry, "new_ms", change.new_ms);
        read_optional(entry, "rerun", change.rerun);
        comparison.cases.push_back(std::move(change));
    }
    return comparison;
}

} // namespace

std::string comparison_to_json(const Comparison& comparison) {
    Json json;
    json["format"] = results_format;
    json["baseline"] = comparison.baseline;
    json["threshold"] = comparison.threshold;
    json["regressions"] = count_regressions(comparison);
    json["compared"] = comparison.compared;
    json["complete"] = comparison.complete;
    json["notes"] = comparison.notes;
    json["environment"] = Json::array();
    json["cases"] = Json::array();
    for (const auto& [name, before, after] : comparison.environment) {
        json["environment"].push_back({{"name", name}, {"old", before}, {"new", after}});
    }
    for (const CaseChange& change : comparison.cases) {
        json["cases"].push_back(case_json(change));
    }
    return to_indented(json) + '\n';
}

std::optional<Comparison> read_comparison(const std::filesystem::path& folder) {
    const std::filesystem::path file = folder / comparison_file_name;
    if (!exists(file)) {
        return std::nullopt;
    }
    try {
        const Json json = parse_json(read_file(file));
        check_format(json, file.string());
        return comparison_of(json);
    } catch (const UsageError&) {
        throw;
    } catch (const std::exception& error) {
        throw UsageError(fmt::format("{} is damaged ({}); remove it, or give --baseline",
                                     file.string(), cause_of(error)));
    }
}

} // namespace gpulab::host
