#include "mark/judging/from_judgement.h"

#include "check/feedback.h"
#include "common/errors.h"

#include <fmt/format.h>

namespace gpulab::host {

Mark MarkBuilder::complete(Mark mark, const Judgement& judgement, const Device& device) {
    const Judgement visible = visible_part(suite_, judgement);
    mark.verdict = judgement.grade;
    mark.passed = judgement.passed();
    mark.total = suite_.cases().size();
    mark.reason = judgement.reason;
    mark.gap = judgement.gap;
    mark.device = device.identity;
    if (!visible.cases.empty() && (suite_.class_rules || judgement.grade == Grade::passed)) {
        mark.time = visible.cases.back().time;
    }
    for (const CaseResult& result : judgement.cases) {
        mark.cases.push_back({result.id, result.status, result.reason, result.findings,
                              result.profile ? std::optional(result.profile->counts) : std::nullopt,
                              judgement.right_answers.contains(result.id),
                              judgement.broken_limits.contains(result.id)});
    }

    const std::lock_guard lock(mutex_);
    BuiltInResults built_in;
    try {
        if (mark.time) {
            auto& timed = timed_[device.identity.label];
            if (timed.empty()) {
                timed =
                    run_built_in_variants(suite_, suite_.visible_cases().back(), device,
                                          {.timing = true, .uses_wall_clock = !reference_.empty()});
            }
            built_in.timed = timed;
        }
        // Counts are shown once the answers are right: for a pass, or beside a broken limit.
        if (const auto& own = visible.counted;
            own && (visible.grade == Grade::passed || own->status != Status::passed)) {
            auto& counted = counted_[own->id];
            if (counted.empty()) {
                counted = count_built_in_variants(suite_, *own);
            }
            built_in.counted = counted;
        }
    } catch (const MachineError& error) { // the verdict does not depend on these
        fmt::print(stderr, "gpulab: cannot run the lab's variants: {}\n", error.what());
    }
    if (mark.time && !reference_.empty()) {
        const auto variant = std::ranges::find(built_in.timed, reference_, &CaseResult::variant);
        mark.reference_time = variant == built_in.timed.end() ? std::nullopt : variant->time;
        if (!mark.reference_time) {
            mark.verdict = Grade::machine_fault;
            mark.reason = fmt::format("the variant {} could not be timed", reference_);
        }
    }
    mark.estimate = judgement.estimated && judgement.right_answers.size() == mark.total
                        ? judgement.estimated->estimate
                        : std::nullopt;
    if (mark.estimate && !reference_.empty()) {
        if (estimated_.empty()) {
            estimated_ = estimate_built_in_variants(suite_, reference_);
        }
        mark.reference_estimate = estimated_.empty() ? std::nullopt : estimated_[0].estimate;
        if (!mark.reference_estimate) {
            mark.verdict = Grade::machine_fault;
            mark.reason =
                fmt::format("the time of the variant {} could not be estimated", reference_);
        }
    }
    mark.feedback = feedback_text(suite_, visible, device, built_in);
    return mark;
}

} // namespace gpulab::host
