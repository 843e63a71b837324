#include "cli/conclude.h"

#include "common/files.h"
#include "report/comparison_view.h"
#include "report/reports.h"
#include "report/terminal.h"
#include "report/text_table.h"
#include "results/results_file.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

Verdict with_comparison(Verdict verdict, const Comparison& comparison, bool is_shard) {
    const ExitCode code = judge(comparison);
    if (code == ExitCode::failed) {
        return {code};
    }
    if (code == ExitCode::no_verdict && verdict.code == ExitCode::passed && !is_shard) {
        return {code, "nothing could be compared with the baseline"};
    }
    return verdict;
}

} // namespace

ExitCode conclude(const Results& results, const std::filesystem::path& out, VerdictRules rules,
                  const std::optional<Baseline>& baseline) {
    Verdict verdict = judge(results, rules);
    std::optional<Comparison> comparison;
    if (baseline) {
        comparison = compare(*baseline, results);
        verdict = with_comparison(verdict, *comparison, rules.is_shard);
    }
    // The files come first, since a reader of stdout that has gone away ends the program.
    std::string write_failure;
    try {
        write_atomically(out / "results.json", results_to_json(results));
        write_reports(out, results, comparison);
    } catch (const MachineError& error) {
        write_failure = error.what();
        if (verdict.code != ExitCode::failed) {
            verdict = {ExitCode::no_verdict, "the results could not be saved"};
        }
    }

    // Unlike fmt::print, this does not throw when stdout is full, which would lose the verdict.
    std::fputs(
        (terminal_view(results) + (comparison ? comparison_view(*comparison) + '\n' : "")).c_str(),
        stdout);
    std::string summary = to_text(summarize(results.cases));
    if (comparison && count_regressions(*comparison) > 0) {
        summary += fmt::format("; {} regressed", count_regressions(*comparison));
    }
    if (verdict.code == ExitCode::no_verdict) {
        summary += "; no verdict: " + verdict.reason;
    }
    const Style style = verdict.code == ExitCode::passed   ? Style::green
                        : verdict.code == ExitCode::failed ? Style::red
                                                           : Style::yellow;
    fmt::print("{}\n", styled(summary, style));
    if (write_failure.empty()) {
        fmt::print("Report: {}\n", one_line((out / "report.html").string()));
    } else {
        fmt::print(stderr, "gpulab: {}\n", write_failure);
    }
    return verdict.code;
}

} // namespace gpulab::host
