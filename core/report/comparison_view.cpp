#include "report/comparison_view.h"

#include "common/names.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpulab::host {
namespace {

// Beyond this, a list that holds no regression would only push those off the screen.
constexpr std::size_t most_shown = 20;

std::string in_words(Change change) {
    if (change == Change::too_noisy) {
        return "too noisy to tell";
    }
    if (change == Change::added) {
        return "new";
    }
    return change == Change::changed_answer ? "changed answer" : std::string(to_text(change));
}

Style style_of(Change change) {
    if (is_regression(change)) {
        return Style::red;
    }
    if (change == Change::faster || change == Change::fixed) {
        return Style::green;
    }
    return change == Change::failing || change == Change::too_noisy ? Style::yellow : Style::plain;
}

std::string labelled_line(std::string_view label, std::string_view text,
                          Style style = Style::plain) {
    return fmt::format("  {} {}\n", styled(fmt::format("{:18}", one_line(label)), style),
                       one_line(text));
}

std::string case_lines(const CaseChange& change) {
    const std::string device = change.device.empty() ? "" : " on " + change.device;
    const std::string detail = describe(change);
    std::string lines = labelled_line(in_words(change.change),
                                      change.id + device + (detail.empty() ? "" : ": " + detail),
                                      style_of(change.change));
    if (is_regression(change.change) && !change.rerun.empty()) {
        lines += labelled_line("", "rerun: " + change.rerun);
    }
    return lines;
}

std::string verdict_of(const Comparison& comparison) {
    if (const std::size_t count = count_regressions(comparison); count > 0) {
        return fmt::format("{} regression{}", count, count == 1 ? "" : "s");
    }
    if (judge(comparison) == ExitCode::passed) {
        return "No regression";
    }
    return comparison.complete ? "No verdict, since no case passed in both runs"
                               : "No verdict, since some results are absent";
}

// As code, in which a site makes no link, mention or emoji of it.
std::string markdown_text(std::string_view text) {
    constexpr std::size_t longest = 240;
    const std::string line = shorten(one_line(text), longest);
    if (line.find_first_of("`<&|@\\") == std::string::npos && !trim(line).empty()) {
        return "`" + line + "`";
    }
    std::string escaped;
    for (const unsigned char letter : line) {
        escaped += std::ispunct(letter) != 0 ? fmt::format("&#{};", int{letter})
                                             : std::string(1, static_cast<char>(letter));
    }
    return "<code>" + escaped + "</code>";
}

std::map<Change, std::vector<const CaseChange*>> grouped_changes(const Comparison& comparison) {
    std::map<Change, std::vector<const CaseChange*>> by_change;
    for (const CaseChange& change : comparison.cases) {
        by_change[change.change].push_back(&change);
    }
    return by_change;
}

// ": 2 slower, 40 unchanged".
std::string change_counts(const Comparison& comparison) {
    std::string counts;
    for (const auto& [change, cases] : grouped_changes(comparison)) {
        counts +=
            fmt::format("{}{} {}", counts.empty() ? ": " : ", ", cases.size(), in_words(change));
    }
    return counts;
}

} // namespace

std::string describe(const CaseChange& change) {
    if (!change.old_ms || !change.new_ms || change.change == Change::changed_answer) {
        return change.detail;
    }
    return fmt::format("{:.4g} ms -> {:.4g} ms ({:+.1f}%){}{}", *change.old_ms, *change.new_ms,
                       (*change.new_ms / *change.old_ms - 1) * 100,
                       change.detail.empty() ? "" : "; ", change.detail);
}

std::string comparison_view(const Comparison& comparison) {
    std::string text = comparison.environment.empty()
                           ? "The environment is the same as the baseline's.\n"
                           : "Changed in the environment:\n";
    for (const auto& [name, before, after] : comparison.environment) {
        text += labelled_line(name, fmt::format("{} -> {}", before, after));
    }
    text += fmt::format("\nAgainst {}, with a threshold of {:g}%:\n", one_line(comparison.baseline),
                        comparison.threshold * 100);
    for (const auto& [change, cases] : grouped_changes(comparison)) {
        if (change == Change::unchanged) {
            continue;
        }
        const std::size_t shown =
            is_regression(change) ? cases.size() : std::min(cases.size(), most_shown);
        for (std::size_t i = 0; i < shown; ++i) {
            text += case_lines(*cases[i]);
        }
        if (shown < cases.size()) {
            text += labelled_line("", fmt::format("and {} more", cases.size() - shown));
        }
    }
    for (const std::string& note : comparison.notes) {
        text += fmt::format("  {}\n", one_line(note));
    }
    return fmt::format("{}{}{}\n", text, styled(verdict_of(comparison), Style::bold),
                       change_counts(comparison));
}

std::string comparison_markdown(const Comparison& comparison, std::string_view old_label,
                                std::string_view new_label) {
    constexpr std::size_t most_of_a_kind = 10;
    std::string text =
        fmt::format("### gpulab: {}\n\n{} against {}, with a threshold of {:g}%{}.\n",
                    verdict_of(comparison), markdown_text(new_label), markdown_text(old_label),
                    comparison.threshold * 100, change_counts(comparison));
    const auto add_list = [&](const std::string& title, const auto& items, auto item_text) {
        text += items.empty() ? "" : fmt::format("\n**{}**\n\n", title);
        for (std::size_t i = 0; i < std::min(items.size(), most_of_a_kind); ++i) {
            text += fmt::format("- {}\n", item_text(items[i]));
        }
        if (items.size() > most_of_a_kind) {
            text += fmt::format("- and {} more\n", items.size() - most_of_a_kind);
        }
    };
    for (auto& [change, cases] : grouped_changes(comparison)) {
        std::ranges::stable_sort(cases, std::greater{}, [](const CaseChange* one) {
            return one->old_ms && one->new_ms ? std::abs(std::log(*one->new_ms / *one->old_ms)) : 0;
        });
        if (change != Change::unchanged) {
            add_list(in_words(change), cases, [](const CaseChange* one) {
                const std::string detail = describe(*one);
                return markdown_text(one->id) +
                       (one->device.empty() ? "" : " on " + markdown_text(one->device)) +
                       (detail.empty() ? "" : ": " + markdown_text(detail));
            });
        }
    }
    add_list("changed in the environment", comparison.environment,
             [](const EnvironmentChange& one) {
                 return markdown_text(fmt::format("{}: {} -> {}", one.name, one.before, one.after));
             });
    add_list("notes", comparison.notes, markdown_text);
    return text;
}

} // namespace gpulab::host
