#include "run/sanitizer_report.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <map>

namespace gpulab::host {

namespace {

FindingKind kind_of(pugi::xml_node record) {
    static const std::map<std::string, FindingKind> kinds{
        {"Precise", FindingKind("out_of_bounds")},
        {"Imprecise", FindingKind("out_of_bounds")},
        {"Analysis", FindingKind("race")},
        {"Hazard", FindingKind("race")},
        {"Synccheck", FindingKind("barrier")},
        {"Initcheck", FindingKind("unwritten")},
        {"InitcheckApiError", FindingKind("unwritten")},
        {"Api", FindingKind("api_error")}};
    if (record.child("what").child_value("error") == std::string_view("misaligned")) {
        return "misaligned";
    }
    const auto known = kinds.find(record.child_value("kind"));
    return known != kinds.end() ? known->second : FindingKind("sanitizer");
}

std::string message_of(pugi::xml_node record) {
    const pugi::xml_node what = record.child("what");
    std::string message = what.child("text").text().as_string(record.child_value("kind"));
    if (const pugi::xml_node type = what.child("type")) {
        message += fmt::format(": {}", type.child_value());
    }
    const auto index = [&](const char* name) {
        const pugi::xml_node node = record.child("who").child(name);
        return fmt::format("({},{},{})", node.child_value("x"), node.child_value("y"),
                           node.child_value("z"));
    };
    if (record.child("who")) {
        message += fmt::format(", in thread {} of block {}", index("threadIdx"), index("blockIdx"));
    }
    return message;
}

Finding finding_of(pugi::xml_node record) {
    Finding finding{kind_of(record), message_of(record)};
    if (record.child_value("level") == std::string_view("Warning")) {
        finding.severity = Severity::warning;
    }
    // The kernel's own line comes first, because the innermost may be in one of CUDA's headers.
    for (const char* query : {"deviceStack/frame[last()][line]", ".//where[line]"}) {
        for (const pugi::xpath_node& found : record.select_nodes(query)) {
            finding.places.push_back(
                {found.node().child_value("path"), found.node().child("line").text().as_ullong()});
        }
    }
    return finding;
}

} // namespace

std::vector<Finding> read_sanitizer_report(const std::filesystem::path& file) {
    pugi::xml_document document;
    document.load_file(file.c_str());
    std::vector<Finding> findings;
    for (const pugi::xml_node record : document.document_element().children("record")) {
        Finding finding = finding_of(record);
        const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
            return known.kind == finding.kind && known.places == finding.places &&
                   (!known.places.empty() || known.message == finding.message);
        });
        if (same == findings.end()) {
            findings.push_back(std::move(finding));
        } else {
            ++same->count;
        }
    }
    return findings;
}

} // namespace gpulab::host
