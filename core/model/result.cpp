#include "model/result.h"

#include "common/text.h"

#include <filesystem>
#include <fstream>

namespace gpulab::host {

CaseResult initial_result(const Case& one, const Device& device, Status status,
                          std::string reason) {
    CaseResult result;
    result.id = one.id;
    result.lab = one.lab;
    result.variant = one.variant;
    result.role = one.role;
    result.params = one.params;
    for (const auto& [name, value] : one.given) {
        result.given.push_back(name);
    }
    result.device = device.identity;
    result.status = status;
    result.reason = std::move(reason);
    result.may_skip = one.may_skip;
    return result;
}

void add_error(CaseResult& result, Status status, Finding finding) {
    const bool follows_another = is_failure(result.status) && first_error(result.findings);
    result.reason = (follows_another ? result.reason + "; " : "") + to_text(finding);
    result.status = status;
    result.findings.push_back(std::move(finding));
    result.time.reset();
}

void add_source_lines(std::vector<Finding>& findings) {
    for (Finding& finding : findings) {
        for (SourceLine& place : finding.places) {
            std::error_code ignored;
            if (place.text.empty() && std::filesystem::is_regular_file(place.file, ignored)) {
                std::ifstream file(place.file);
                std::string line;
                for (std::uint64_t i = 0; i < place.line && std::getline(file, line); ++i) {
                }
                line.erase(line.find_last_not_of(" \t\r") + 1);
                place.text = file ? clean_text(line) : "";
            }
        }
    }
}

std::string parameters_text(const CaseResult& result) {
    const std::size_t open = result.id.find('[');
    return open == std::string::npos ? "" : result.id.substr(open + 1, result.id.size() - open - 2);
}

} // namespace gpulab::host
