#include "results/results_file.h"

#include "common/files.h"
#include "model/json.h"
#include "results/verdict.h"

#include <fmt/format.h>

namespace gpulab::host {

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
    head["label"] = results.label;
    head["commit"] = results.commit;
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
        Results value;
        OPTIONAL_KEYS(name, seed, started, label, commit, environment, devices, absent);
        REQUIRED_KEYS(cases);
        return value;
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
