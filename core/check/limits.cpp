#include "check/limits.h"

#include "common/errors.h"
#include "common/numbers.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {
namespace {

Count count_named(std::string_view name) {
    const auto* const found = std::ranges::find(count_names, name);
    if (found == count_names.end()) {
        throw MachineError(fmt::format("the lab's limit on '{}' needs a newer gpulab", name));
    }
    return static_cast<Count>(found - count_names.begin());
}

// The line that adds most to what is too much. Beside an ideal, only what is above it is to blame.
std::vector<SourceLine> blamed_line(const Profile& profile, const Limit& limit) {
    const auto share = [&](const CountedLine& line) {
        const auto of = [&](const std::string& name) {
            return static_cast<double>(line.counts[count_named(name)]);
        };
        return of(limit.count) - (limit.times.empty() ? 0 : of(limit.times));
    };
    const auto line = std::ranges::max_element(profile.lines, {}, share);
    if (line == profile.lines.end() || line->line == 0 || share(*line) <= 0) {
        return {};
    }
    return {{line->file, line->line, line->text}};
}

std::optional<Finding> finding_if_broken(const Limit& limit, const Profile& profile) {
    const Count count = count_named(limit.count);
    const auto found = static_cast<double>(profile.counts[count]);
    const double unit =
        limit.times.empty() ? 1 : static_cast<double>(profile.counts[count_named(limit.times)]);
    const bool is_above = limit.at_most && found > *limit.at_most * unit;
    const bool is_below = limit.at_least && found < *limit.at_least * unit;
    if (!is_above && !is_below) {
        return std::nullopt;
    }
    const double factor = is_above ? *limit.at_most : *limit.at_least;
    const double bound =
        std::max(0.0, is_above ? std::floor(factor * unit) : std::ceil(factor * unit));
    std::string message =
        fmt::format("the answer is right, but the count of {} is {}, and the exercise {} {}",
                    count_in_words(count), with_commas(profile.counts[count]),
                    is_above ? "allows" : "asks for at least",
                    with_commas(static_cast<std::uint64_t>(std::min(bound, 1e19))));
    if (!limit.times.empty()) {
        message +=
            fmt::format(" ({:g} times the {})", factor, count_in_words(count_named(limit.times)));
    }
    return Finding{"limit", message, limit.advice, Severity::error,
                   is_above ? blamed_line(profile, limit) : std::vector<SourceLine>()};
}

struct Rule {
    std::vector<Limit> limits;
    std::string message;
};

Rule rule_named(const std::string& name, const Counts& counts) {
    const std::uint64_t cooperative = counts[Count::cooperative_launches];
    if (name == "one_cooperative_launch") {
        return {
            {{.count = "launches", .at_most = 1}, {.count = "cooperative_launches", .at_least = 1}},
            fmt::format("the exercise asks for one cooperative launch, and solve made {} "
                        "cooperative and {} ordinary",
                        cooperative, counts[Count::launches] - cooperative)};
    }
    if (name == "shuffles") {
        return {{{.count = "shuffles", .at_least = 1}},
                "the exercise asks for a shuffle, and no thread executed one"};
    }
    throw MachineError(fmt::format("the lab's rule '{}' needs a newer gpulab", name));
}

} // namespace

std::optional<Finding> broken_limit(std::span<const std::string> rules,
                                    std::span<const Limit> limits, const Profile& profile) {
    for (const std::string& name : rules) {
        if (const Rule rule = rule_named(name, profile.counts);
            broken_limit({}, rule.limits, profile)) {
            return Finding{"limit", rule.message};
        }
    }
    for (const Limit& limit : limits) {
        if (auto finding = finding_if_broken(limit, profile)) {
            return finding;
        }
    }
    return std::nullopt;
}

} // namespace gpulab::host
