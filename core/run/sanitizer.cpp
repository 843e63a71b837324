#include "run/sanitizer.h"

#include "common/errors.h"
#include "common/names.h"
#include "process/tool.h"
#include "run/sanitizer_report.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <temporary_folder.h>

#include <sstream>

namespace gpulab::host {

namespace {

constexpr int finding_exit_code = 86;

// Takes the sanitizer's own lines out of what a process printed, and returns them.
std::vector<std::string> take_sanitizer_lines(std::string& output) {
    constexpr std::string_view prefix = "=========";
    std::istringstream lines(std::exchange(output, ""));
    std::vector<std::string> taken;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(prefix)) {
            taken.emplace_back(trim(std::string_view(line).substr(prefix.size())));
        } else {
            output += line + '\n';
        }
    }
    return taken;
}

struct Report {
    std::optional<int> exit_code;
    std::vector<Finding> findings;
    std::string output; // since the last case ended
};

// One worker process under the sanitizer.
class SanitizedWorker {
public:
    SanitizedWorker(const std::string& tool, const Device& device, const Catalog& catalog)
        : worker(device, catalog,
                 {.wrapper = {find_sanitizer(), "--tool", tool, "--error-exitcode",
                              std::to_string(finding_exit_code), "--xml", "--save",
                              boost::replace_all_copy(file_.string(), "%", "%%")}}) {}

    // `printed` is the output so far.
    Report finish(std::string printed) {
        auto [code, output] = worker.finish();
        Report report{code, read_sanitizer_report(file_), output};
        // A clean run prints a banner and a summary. Trouble of its own may be in no report.
        const auto lines = take_sanitizer_lines(printed += output);
        if (report.findings.empty() && (lines.size() > 2 || code == finding_exit_code)) {
            report.findings.push_back({"sanitizer", lines.empty()
                                                        ? "it found an error"
                                                        : lines[lines.size() > 2 ? 1 : 0]});
        }
        return report;
    }

private:
    TemporaryFolder folder_;
    std::filesystem::path file_ = folder_.path() / "report.xml";

public:
    DeviceWorker worker;
};

void add_findings(CaseResult& result, const Report& report) {
    std::vector<Finding> findings = report.findings;
    add_source_lines(findings);
    if (report.exit_code) { // otherwise the case crashed or timed out, and that stands
        result.status = Status::failed;
        result.reason = "compute-sanitizer: " + to_text(findings.front());
    }
    for (const Finding& finding : findings) {
        if (!finding.is_error()) {
            result.warnings.push_back(to_text(finding));
        }
    }
    result.findings.insert(result.findings.begin(), findings.begin(), findings.end());
}

struct Search {
    const std::string& tool;
    const Device& device;
    const Catalog& catalog;
    const RunCase& run;
    std::vector<CaseResult> results;

    // Runs cases from `first` in one process, and returns the one after the last that ran. It stops
    // at a failure, which may have ended the process.
    std::pair<std::size_t, Report> run_together(std::size_t first, std::size_t end) {
        SanitizedWorker sanitized(tool, device, catalog);
        std::string printed;
        do {
            results[first] = run(sanitized.worker, first);
            printed += results[first].output;
            ++first;
        } while (first < end && !is_failure(results[first - 1].status));
        Report report = sanitized.finish(printed);
        CaseResult& last = results[first - 1];
        last.output += report.output;
        if (report.exit_code != 0 && report.exit_code != finding_exit_code &&
            !is_failure(last.status)) {
            throw JobFault("compute-sanitizer ended with no verdict:\n" + last.output);
        }
        return {first, std::move(report)};
    }

    // Returns whether the sanitizer found anything in these cases.
    bool run_range(std::size_t first, std::size_t end) {
        if (first == end) {
            return false;
        }
        const auto [next, report] = run_together(first, end);
        const std::size_t middle = first + (next - first) / 2;
        if (report.findings.empty()) {
            for (std::size_t i = first; i < next; ++i) {
                take_sanitizer_lines(results[i].output);
            }
        } else if (middle == first) {
            add_findings(results[first], report);
        } else if (const bool in_first_half = run_range(first, middle);
                   !run_range(middle, next) && !in_first_half) {
            add_findings(results[next - 1], report);
            results[next - 1].warnings.emplace_back(
                "this did not repeat when the case ran alone; an earlier case may be the cause");
        }
        return run_range(next, end) || !report.findings.empty();
    }
};

} // namespace

std::string parse_sanitizer_tool(std::string_view name) {
    const std::vector<std::string> tools{"memcheck", "racecheck", "synccheck", "initcheck"};
    std::string tool = lower_case(name);
    if (std::ranges::find(tools, tool) == tools.end()) {
        throw UsageError(
            fmt::format("--sanitize has no tool {}{}", in_quotes(name), suggestion(name, tools)));
    }
    return tool;
}

std::string find_sanitizer() {
    if (const auto program = find_cuda_program("compute-sanitizer")) {
        return *program;
    }
    throw MachineError(
        "--sanitize on a GPU needs compute-sanitizer, which comes with the CUDA Toolkit; it "
        "is not in PATH or in $CUDA_HOME/bin");
}

void require_working_sanitizer(const std::string& tool, const Device& device,
                               const Catalog& catalog) {
    SanitizedWorker sanitized(tool, device, catalog);
    const auto failure = sanitized.worker.try_device();
    const Report report = sanitized.finish("");
    if (failure || report.exit_code != 0 || !report.findings.empty()) {
        throw MachineError(fmt::format("compute-sanitizer does not work on {}:\n{}{}",
                                       device.identity.label, report.output, failure.value_or("")));
    }
}

std::vector<CaseResult> run_sanitized(const std::string& tool, const Device& device,
                                      const Catalog& catalog, std::size_t count,
                                      const RunCase& run) {
    Search search{tool, device, catalog, run, std::vector<CaseResult>(count)};
    search.run_range(0, count);
    return std::move(search.results);
}

} // namespace gpulab::host
