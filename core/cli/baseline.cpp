#include "cli/baseline.h"

#include "common/names.h"
#include "common/numbers.h"
#include "results/comparison_file.h"
#include "results/results_file.h"

#include <fmt/format.h>

namespace gpulab::host {
namespace {

double parse_threshold(std::string_view text) {
    const bool has_sign = text.ends_with('%');
    const auto percent = parse_real(text.substr(0, text.size() - (has_sign ? 1 : 0)));
    if (!percent || *percent < 0) {
        throw UsageError("--threshold must be a percentage such as 5%, not " + in_quotes(text));
    }
    if (!has_sign && *percent > 0 && *percent < 1) {
        throw UsageError(fmt::format("--threshold {0} could mean {0}% or {1:g}%; write one of them",
                                     text, *percent * 100));
    }
    return *percent / 100;
}

} // namespace

std::vector<Option> comparison_options() {
    return {{"threshold", "PERCENT", "the slowdown that is a regression (default 5%)"},
            {"any-device", "", "compare the times of different GPU models too"}};
}

std::vector<Option> baseline_options() {
    std::vector<Option> options = comparison_options();
    options.insert(options.begin(), {"baseline", "DIR", "compare with these earlier results"});
    return options;
}

double read_threshold(const CommandLine& line) {
    const auto text = line.value("threshold");
    return text ? parse_threshold(*text) : ComparisonRules().threshold;
}

Baseline read_baseline(const std::string& path, const CommandLine& line) {
    const ComparisonRules rules{read_threshold(line), line.has("any-device")};
    return {path, read_results(path), rules};
}

std::optional<Baseline> read_baseline(const CommandLine& line) {
    if (const auto path = line.value("baseline")) {
        return read_baseline(*path, line);
    }
    for (const Option& option : comparison_options()) {
        if (line.has(option.name)) {
            throw UsageError(fmt::format("--{} has no effect without --baseline", option.name));
        }
    }
    return std::nullopt;
}

std::string regressions_remark(const std::filesystem::path& folder) {
    const std::optional<Comparison> comparison = read_comparison(folder);
    return comparison && count_regressions(*comparison) > 0
               ? "It did have regressions against its baseline. To repeat those cases, name them "
                 "with --filter.\n"
               : "";
}

} // namespace gpulab::host
