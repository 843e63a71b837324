#include "report/findings.h"

#include "report/text_table.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::host {

namespace {

std::string map_text(const WrongItem& item) {
    const auto& [rows, columns, lines] = item.map;
    if (lines.empty()) {
        return "";
    }
    std::string text =
        fmt::format("  {}: . right, x wrong, ? never written{}\n", item.array,
                    std::max<std::uint64_t>(rows, 1) * columns == 1
                        ? ""
                        : fmt::format("; each is the worst of {}{} items",
                                      rows != 0 ? fmt::format("{} x ", rows) : "", columns));
    for (std::size_t i = 0; i < lines.size(); ++i) {
        text += fmt::format("  {:>10} {}\n",
                            rows != 0 ? fmt::format("row {}", i * rows)
                                      : std::to_string(i * lines[0].size() * columns),
                            lines[i]);
    }
    return text;
}

} // namespace

std::string finding_text(const Finding& finding) {
    const auto& places = finding.places;
    std::string text =
        fmt::format("{}{}: {}{}\n",
                    places.empty() ? "" : fmt::format("{}:{}: ", places[0].file, places[0].line),
                    finding.is_error() ? "error" : "warning", finding.message,
                    finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
    std::set<std::pair<std::string, std::uint64_t>> shown;
    for (const SourceLine& place : places) {
        if (!shown.emplace(place.file, place.line).second) {
            continue;
        }
        if (shown.size() > 1 && (place.text.empty() || place.file != places[0].file)) {
            text += fmt::format("  and at {}:{}\n", place.file, place.line);
        }
        text += indented(shorten(place.text, 200), fmt::format("{:5} | ", place.line));
    }
    return text + (finding.item ? map_text(*finding.item) : "") + indented(finding.advice, "  ");
}

std::string errors_text(const CaseResult& result) {
    std::string text;
    std::set<std::string> advice;
    for (Finding finding : result.findings) {
        if (finding.is_error()) {
            finding.advice = advice.insert(finding.advice).second ? finding.advice : "";
            text += finding_text(finding);
        }
    }
    return text.empty() ? indented(result.reason, "") : text;
}

std::vector<std::string> warning_texts(const CaseResult& result) {
    std::vector<std::string> texts;
    for (const std::string& warning : result.warnings) {
        const auto finding = std::ranges::find(result.findings, warning,
                                               [](const Finding& one) { return to_text(one); });
        texts.push_back(finding != result.findings.end() ? finding_text(*finding)
                                                         : "warning: " + warning + '\n');
    }
    return texts;
}

} // namespace gpulab::host
