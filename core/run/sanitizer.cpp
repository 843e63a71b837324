#include "run/sanitizer.h"

#include "common/names.h"
#include "process/tool.h"
#include "results/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace gpulab::host {

namespace {

constexpr int finding_exit_code = 86;
constexpr std::size_t quoted_lines = 4;

constexpr std::string_view mark = "=========";

// Drops the sanitizer's banner, and a summary of nothing.
std::string without_chatter(const std::string& output) {
    std::istringstream lines(output);
    std::string kept;
    for (std::string line; std::getline(lines, line);) {
        const bool is_chatter =
            line.ends_with(" COMPUTE-SANITIZER") || line.find("SUMMARY: 0 ") != std::string::npos;
        kept += line.starts_with(mark) && is_chatter ? "" : line + '\n';
    }
    return kept;
}

// The first few of the sanitizer's own lines.
std::string quote_findings(const std::string& output) {
    std::istringstream lines(output);
    std::string quote;
    std::size_t count = 0;
    for (std::string line; count < quoted_lines && std::getline(lines, line);) {
        if (line.starts_with(mark) && !trim(line.erase(0, mark.size())).empty()) {
            quote += fmt::format("{}{}", count++ == 0 ? "" : "\n", trim(line));
        }
    }
    return quote;
}

// Cases that shared a process.
struct Batch {
    std::vector<CaseResult> results;
    bool is_clean = false; // if not, the last result bears what the sanitizer said
};

// Runs from `first` until `end` or the first sign of trouble, and then hears the sanitizer out.
Batch run_batch(DeviceWorker& worker, std::size_t first, std::size_t end, const RunCase& run) {
    Batch batch;
    for (std::size_t i = first; i < end; ++i) {
        CaseResult& result = batch.results.emplace_back(run(i));
        result.output = without_chatter(result.output);
        if (is_failure(result.status) || !quote_findings(result.output).empty()) {
            break;
        }
    }
    CaseResult& last = batch.results.back();
    const auto farewell = worker.finish();
    last.output += without_chatter(farewell.output);
    const std::string quote = quote_findings(last.output);
    batch.is_clean = farewell.exit_code == 0 && quote.empty();

    const bool has_verdict = farewell.exit_code == 0 || farewell.exit_code == finding_exit_code;
    if (has_verdict && !batch.is_clean) {
        last.status = Status::failed;
        last.reason = "compute-sanitizer: " + (quote.empty() ? "it found an error" : quote);
    } else if (!has_verdict && !is_failure(last.status)) {
        last.status = Status::error;
        last.reason = "compute-sanitizer ended with no verdict: " + quote;
    }
    return batch;
}

// Runs each case of a batch alone, to tell which one the sanitizer meant.
void find_culprits(Batch& batch, DeviceWorker& worker, std::size_t first, const RunCase& run) {
    const CaseResult suspect = batch.results.back();
    bool has_repeated = false;
    for (std::size_t i = 0; i < batch.results.size(); ++i) {
        Batch alone = run_batch(worker, first + i, first + i + 1, run);
        has_repeated = has_repeated || !alone.is_clean;
        batch.results[i] = std::move(alone.results.front());
    }
    if (!has_repeated) { // it is a finding all the same
        batch.results.back() = suspect;
        batch.results.back().warnings.emplace_back(
            "this did not repeat when the case ran alone; an earlier case may be the cause");
    }
}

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

std::vector<std::string> sanitizer_command(const std::string& tool) {
    if (const auto program = find_cuda_program("compute-sanitizer")) {
        return {*program, "--tool", tool, "--error-exitcode", std::to_string(finding_exit_code)};
    }
    throw MachineError("--sanitize needs compute-sanitizer, which comes with the CUDA Toolkit; it "
                       "is not in PATH or in $CUDA_HOME/bin");
}

std::vector<CaseResult> run_sanitized(DeviceWorker& worker, std::size_t count, const RunCase& run) {
    std::vector<CaseResult> results;
    while (results.size() < count) {
        Batch batch = run_batch(worker, results.size(), count, run);
        if (!batch.is_clean && batch.results.size() > 1) {
            find_culprits(batch, worker, results.size(), run);
        }
        std::ranges::move(batch.results, std::back_inserter(results));
    }
    return results;
}

} // namespace gpulab::host
