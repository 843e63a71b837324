#include "cli/baseline.h"
#include "cli/commands.h"
#include "common/files.h"
#include "report/comparison_view.h"
#include "results/comparison_file.h"
#include "results/results_file.h"

#include <fmt/format.h>

namespace gpulab::host {
namespace {

ExitCode compare_runs(const CommandLine& line) {
    if (line.operands.size() != 2) {
        throw UsageError("compare takes two result folders or files: gpulab compare OLD NEW");
    }
    const Baseline baseline = read_baseline(line.operands[0], line);
    const Results results = read_results(line.operands[1]);
    const Comparison comparison = compare(baseline, results);
    if (const auto file = line.value("markdown")) {
        for (const std::filesystem::path run : line.operands) {
            if (std::error_code absent;
                equivalent(run, *file, absent) || equivalent(run / "results.json", *file, absent)) {
                throw UsageError("--markdown would overwrite " + run.string());
            }
        }
        write_atomically(
            *file, comparison_markdown(comparison,
                                       baseline.results.label.empty() ? line.operands[0]
                                                                      : baseline.results.label,
                                       results.label.empty() ? line.operands[1] : results.label));
    }
    fmt::print("{}",
               line.has("json") ? comparison_to_json(comparison) : comparison_view(comparison));
    return judge(comparison);
}

} // namespace

Command compare_command() {
    std::vector<Option> options = comparison_options();
    options.push_back({"json", "", "print the comparison as JSON"});
    options.push_back({"markdown", "FILE", "also write a short summary, for a pull request"});
    return {"compare", "OLD NEW", "Find the regressions between two runs", options, compare_runs};
}

} // namespace gpulab::host
