#include "finding.h"

#include "debug_info.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace gpulab::emulator {
namespace {

std::vector<DebugLine> known_lines(const Finding& finding) {
    std::vector<DebugLine> lines;
    for (const Place& place : finding.places) {
        DebugLine line = source_line(place);
        const auto is_same = [&](const DebugLine& other) { return other.name() == line.name(); };
        if (line.number != 0 && std::ranges::none_of(lines, is_same)) {
            lines.push_back(std::move(line));
        }
    }
    return lines;
}

std::string prefix(const std::vector<DebugLine>& lines) {
    return lines.empty() ? "" : lines.front().name() + ": ";
}

const char* name_of(Severity severity) {
    return severity == Severity::error ? "error" : "warning";
}

} // namespace

std::string one_line(const Finding& finding) {
    return prefix(known_lines(finding)) + finding.message;
}

std::string full_text(const Finding& finding) {
    const std::vector<DebugLine> lines = known_lines(finding);
    std::string text = fmt::format("{}{}: {} [{}]\n", lines.empty() ? "gpulab: " : prefix(lines),
                                   name_of(finding.severity), finding.message, finding.kind.text());
    for (const DebugLine& line : lines) {
        if (const std::string source = line.text(); !source.empty()) {
            const bool is_elsewhere = line.file() != lines.front().file();
            text += fmt::format("{:>5} | {}\n",
                                is_elsewhere ? line.name() : std::to_string(line.number), source);
        }
    }
    return finding.advice.empty() ? text : text + "  " + finding.advice + '\n';
}

void to_json(nlohmann::json& json, const Finding& finding) {
    json = {{"kind", finding.kind.text()}, {"severity", name_of(finding.severity)},
            {"message", finding.message},  {"places", nlohmann::json::array()},
            {"advice", finding.advice},    {"count", finding.count}};
    for (const DebugLine& line : known_lines(finding)) {
        json["places"].push_back(
            {{"file", line.file()}, {"line", line.number}, {"text", line.text()}});
    }
}

std::string dump(const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace gpulab::emulator
