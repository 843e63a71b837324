#include "results/run_times.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "model/json.h"

#include <byte_order_mark.h>
#include <fmt/format.h>
#include <simdjson.h>

namespace gpulab::host {
namespace {

using JsonElement = simdjson::dom::element;

std::optional<JsonElement> member_of(JsonElement object, const char* key) {
    JsonElement found;
    return object[key].get(found) != simdjson::SUCCESS || found.is_null() ? std::nullopt
                                                                          : std::optional(found);
}

std::string text_at(JsonElement object, const char* key) {
    const auto found = member_of(object, key);
    return found ? std::string(found->get_string().value()) : "";
}

TimeSource device_of(JsonElement result) {
    const auto device = member_of(result, "device");
    if (!device) {
        return {};
    }
    const std::string uuid = text_at(*device, "uuid");
    return {text_at(*device, "name"),
            text_at(*device, "kind") == "emulator" ? ""
            : uuid.empty() ? text_at(*device, "host") + " " + text_at(*device, "label")
                           : uuid};
}

std::optional<CaseTime> time_of_case(JsonElement result) {
    CaseTime one{std::string(result["id"].get_string().value()), device_of(result)};
    const auto status = parse_enum<Status>(status_names, text_at(result, "status"), "status");
    if (status != Status::passed) {
        return is_failure(status) ? std::optional(one) : std::nullopt;
    }
    if (const auto time = member_of(result, "time")) {
        one.source.method = (*time)["method"].get_string().value();
        one.ms = (*time)["median_ms"].get_double();
    } else if (const auto estimate = member_of(result, "estimate")) {
        one.source.method = "estimate";
        one.source.estimated_for = text_at(*estimate, "gpu");
        one.ms = (*estimate)["microseconds"].get_double().value() / 1000;
    }
    // Beyond these, the ratio of two times could overflow.
    return one.ms > 1e-100 && one.ms < 1e100 ? std::optional(one) : std::nullopt;
}

} // namespace

RunTimes read_run_times(const std::filesystem::path& file_or_folder) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(file_or_folder, ignored);
    const std::string file = is_folder ? file_or_folder / "results.json" : file_or_folder;
    const std::string text = read_file(file);
    try {
        // Its buffers serve the next run too.
        thread_local simdjson::dom::parser parser;
        const std::string_view json = without_byte_order_mark(text);
        const JsonElement root = parser.parse(json.data(), json.size());
        const auto format = member_of(root, "format");
        check_format({{"format", format ? parse_json(simdjson::minify(*format)) : Json()}}, file);
        RunTimes run{{file_or_folder, text_at(root, "label"), text_at(root, "commit"),
                      text_at(root, "started")}};
        const simdjson::dom::array cases = root["cases"];
        for (const JsonElement result : cases) {
            if (auto one = time_of_case(result)) {
                run.cases.push_back(std::move(*one));
            }
        }
        return run;
    } catch (const UsageError&) {
        throw;
    } catch (const std::exception& error) {
        throw UsageError(fmt::format("{} is damaged: {}", file, error.what()));
    }
}

} // namespace gpulab::host
