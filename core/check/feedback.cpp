#include "check/feedback.h"

#include "check/limits.h"
#include "common/text.h"
#include "report/counts_view.h"
#include "report/findings.h"
#include "report/text_table.h"
#include "report/waste.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab::host {

namespace {

constexpr std::string_view margin = "           ";

// The same for two cases that fail in the same way, at other indices or lines.
std::set<std::string> kinds_of(const CaseResult& result) {
    std::set<std::string> kinds;
    for (const Finding& finding : result.findings) {
        kinds.insert(finding.is_error() ? std::string(finding.kind.text()) + finding.advice : "");
    }
    kinds.insert({"", std::string(to_text(result.status))});
    return kinds;
}

// For a wrong item, or a fault in a kernel.
std::string debugger_hint(const Suite& suite, const Judgement& judgement,
                          const CaseResult& result) {
    const auto order = judgement.orders.find(result.id);
    const auto error = std::ranges::find_if(result.findings, [](const Finding& finding) {
        return finding.is_error() && !is_broken_limit(finding) &&
               (finding.item || !finding.places.empty());
    });
    if (order == judgement.orders.end() || error == result.findings.end()) {
        return "";
    }
    return fmt::format(
        "{}debug: {}\n", margin,
        debugger_command(
            suite, judgement.file, *std::ranges::find(suite.cases(), result.id, &Case::id),
            order->second,
            error->item ? fmt::format("who-wrote {}[{}]", error->item->array, error->item->index)
                        : "run"));
}

// A larger case is explained only if it fails in a new way. A missing grid.sync() is a race within
// one block at first, and shows what it is only when there are several.
std::string cases_text(const Suite& suite, const Judgement& judgement) {
    constexpr std::size_t most_explained = 3;
    std::string text;
    std::set<std::string> warned;
    std::set<std::set<std::string>> explained;
    for (const CaseResult& result : judgement.cases) {
        text += case_line(to_text(result.status), case_title(result));
        const bool is_shown =
            is_failure(result.status)
                ? explained.size() < most_explained && explained.insert(kinds_of(result)).second
                : explained.empty();
        if (!is_shown) {
            continue;
        }
        text += first_lines(result.output, suite.cases().size() == 1 ? result.output.size() : 12,
                            std::string(margin) + "| ", "... --set runs one case and shows it all");
        for (const std::string& warning : warning_texts(result)) {
            if (warned.insert(warning).second) {
                text += indented(warning, margin);
            }
        }
        text += indented(errors_text(result), margin);
        text += result.rerun.empty() ? "" : fmt::format("{}rerun: {}\n", margin, result.rerun);
        text += debugger_hint(suite, judgement, result);
    }
    if (const std::size_t rest = suite.visible_cases().size() - judgement.cases.size();
        rest > 0 && !judgement.cases.empty()) {
        text += fmt::format("  not run  {} more\n", rest);
    }
    return text;
}

std::string times_text(const Judgement& judgement, std::span<const CaseResult> built_in) {
    const CaseResult& own = judgement.cases.back();
    std::vector<Row> rows;
    const auto add = [&](const std::string& name, const Time& time) {
        rows.push_back({{name},
                        {fmt::format("{:.4f}", time.median_ms)},
                        {fmt::format("{:.2f}x", own.time->median_ms / time.median_ms)},
                        {time.method}});
    };
    add("yours", *own.time);
    for (const CaseResult& other : built_in) {
        if (other.time) {
            add(other.variant, *other.time);
        }
    }
    return fmt::format(
        "Times for {}. The wall clock counts the cost of launching, and events do not.\n{}",
        case_title(own),
        text_table({{}, {"median ms", true}, {"speed", true}, {"clock"}}, std::move(rows)));
}

bool breaks_at_most_a_limit(const CaseResult& result) {
    const Finding* error = first_error(result.findings);
    return !is_failure(result.status) || (error != nullptr && is_broken_limit(*error));
}

std::string conclusion(const Suite& suite, const Judgement& judgement) {
    if (judgement.grade == Grade::machine_fault) {
        return fmt::format("machine fault, which says nothing about the file: {}\n",
                           judgement.reason);
    }
    std::string grade(to_text(judgement.grade));
    std::ranges::replace(grade, '_', ' ');
    if (judgement.grade == Grade::wrong_answer &&
        std::ranges::all_of(judgement.cases, breaks_at_most_a_limit)) {
        grade = "right answers, but a limit is broken";
    }
    return fmt::format("{}: {} of {} cases passed\n", grade, judgement.passed(),
                       suite.visible_cases().size());
}

} // namespace

std::string case_line(std::string_view label, std::string_view title) {
    return fmt::format("  {:9}{}\n", label, title);
}

std::string counts_beside_variants(const CaseResult& own, std::span<const CaseResult> built_in) {
    Named<Counts> rows{{"yours", own.profile ? own.profile->counts : Counts()}};
    for (const CaseResult& other : built_in) {
        if (other.profile && other.status == Status::passed) {
            rows.emplace_back(other.variant, other.profile->counts);
        }
    }
    return fmt::format("Counts for {}, from the emulator. {}\n{}", case_title(own), counts_legend,
                       counts_view(counts_table("", rows)));
}

std::string feedback_text(const Suite& suite, const Judgement& judgement, const Device& device,
                          BuiltInResults built_in) {
    std::string remarks;
    for (const std::string& remark : judgement.remarks) {
        remarks += remark + '\n';
    }
    // These may be hidden cases, which only the marker hears of.
    for (const std::string& reason :
         suite.class_rules ? std::vector<std::string>() : suite.left_out) {
        remarks += fmt::format("Left out {}\n", reason);
    }
    const bool was_timed = judgement.grade == Grade::passed && judgement.cases.back().time;
    std::string counts;
    if (const auto& own = judgement.counted; own && own->profile && !built_in.counted.empty()) {
        counts =
            counts_beside_variants(*own, built_in.counted) + waste_view(*own->profile, 3, "  ");
    }
    std::string text = fmt::format("{}: {} on {}, seed {}\n", suite.name, judgement.file.string(),
                                   device.identity.label, suite.work.session.seed);
    for (const std::string& part :
         {indented(judgement.compiler_messages, ""), cases_text(suite, judgement), remarks, counts,
          was_timed ? times_text(judgement, built_in.timed) : "", conclusion(suite, judgement)}) {
        text += part.empty() ? "" : '\n' + part;
    }
    return clean_text(text);
}

} // namespace gpulab::host
