#include "mark/judging/program_judge.h"

#include "check/limits.h"
#include "common/errors.h"
#include "common/shell.h"
#include "mark/judging/program_run.h"
#include "process/interrupt.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// The time of its kernels. Copies are left out, as they would hide the difference between two.
std::optional<Estimate> kernels_estimate(const Profile& profile) {
    std::optional<Estimate> longest;
    double microseconds = 0;
    double bytes = 0;
    for (const CountedLaunch& launch : profile.launches) {
        if (const auto& one = launch.estimate) {
            microseconds += one->microseconds;
            bytes += one->dram_bytes;
            longest = longest && longest->microseconds >= one->microseconds ? longest : one;
        }
    }
    if (longest) { // only the first launches are listed
        const double scale = static_cast<double>(profile.counts[Count::launches]) /
                             static_cast<double>(profile.launches.size());
        longest->microseconds = scale * microseconds;
        longest->dram_bytes = scale * bytes;
    }
    return longest;
}

class ProgramJudge {
public:
    ProgramJudge(const Suite& suite, const Program& program, const Sources& own)
        : suite_(suite), program_(program), rules_(suite.class_rules.value_or(ClassRules())),
          own_(own), all_(with_handout(own, program.handout)), judgement_{own.name()},
          time_left_(rules_.time.value_or(std::chrono::hours(1))),
          steps_left_(steps_in(rules_.time.value_or(std::chrono::hours(1)))) {}

    Judgement judge() {
        if (own_.edits_problem) {
            judgement_.remarks.emplace_back("You have changed a file of the handout that is not "
                                            "yours to hand in. The original was used.");
        }
        const Build build = compile_program(all_, program_.recipe, rules_);
        judgement_.compiler_messages = build.messages;
        judgement_.gap = build.gap;
        if (!build.module) {
            judgement_.grade = Grade::build_error;
            judgement_.reason = build.first_error;
            return judgement_;
        }
        binary_ = *build.module;
        try {
            for (const Case& one : suite_.cases()) {
                judgement_.cases.push_back(judge_case(one));
            }
            require_own_work(build);
            estimate();
        } catch (const TimeIsUp&) {
            require_own_work(build);
            judgement_.remarks.emplace_back(
                "The time for this exercise ran out, so the other cases were not run.");
        }
        grade_by_cases(suite_.cases().size(), judgement_);
        judgement_.gap = judgement_.grade == Grade::passed ? "" : judgement_.gap;
        judgement_.gap = doubt_.empty() ? judgement_.gap : doubt_;
        return judgement_;
    }

    const std::map<std::string, std::uint64_t>& steps() const { return steps_; }

private:
    struct Attempt {
        MarkedRun run;
        bool is_right = false;
    };

    Attempt attempt(const Case& one, MarkedRunSettings settings) {
        const ProgramCase& listed = program_.cases.at(one.id);
        if (time_left_.count() <= 0 || steps_left_ == 0) {
            throw TimeIsUp();
        }
        settings.seed = one.seed;
        settings.step_limit = std::min(listed.step_limit, steps_left_);
        settings.timeout = std::min<std::chrono::nanoseconds>(one.timeout, time_left_);
        MarkedRun run = run_marked_program(binary_, listed, rules_, settings);
        time_left_ -= run.host_time;
        steps_left_ -= std::min(run.steps, steps_left_);
        steps_[one.id] = std::max(steps_[one.id], run.steps);

        // What the handout leaves undone, such as a buffer that it never frees, is not the
        // student's.
        std::erase_if(run.findings, [&](const Finding& finding) {
            return !finding.is_error() && !finding.places.empty() &&
                   std::ranges::all_of(finding.places, [&](const SourceLine& place) {
                       return origin_of(all_, place.file) != nullptr &&
                              origin_of(own_, place.file) == nullptr;
                   });
        });
        const auto difference =
            run.output ? output_difference(*run.output, listed.expected, program_.output)
                       : Finding{"wrong_answer", "the program wrote no file " + listed.output_file};
        if (difference &&
            (run.status == Status::passed ||
             (run.status == Status::failed && first_error(run.findings)->kind == "exit"))) {
            run.status = Status::failed;
            run.findings.push_back(*difference);
        }
        const bool is_right = run.has_ended_well && !difference;
        return {std::move(run), is_right};
    }

    static bool has_device_fault(const MarkedRun& run) {
        const Finding* error = first_error(run.findings);
        return run.status == Status::failed && error->kind != "wrong_answer" &&
               error->kind != "exit";
    }

    Attempt attempt_in_every_order(const Case& one, bool is_checked) {
        Attempt first = attempt(one, {.is_checked = is_checked});
        for (std::uint64_t order = 1; order < thread_orders && first.run.status == Status::passed;
             ++order) {
            Attempt other = attempt(one, {.order = order, .is_checked = is_checked});
            if (other.run.status != Status::passed) {
                if (other.run.status == Status::failed && !has_device_fault(other.run)) {
                    other.run.findings.push_back(
                        {"order_dependent",
                         "the answer changes with the order in which threads run",
                         "Look for a missing __syncthreads(), grid.sync() or atomic."});
                }
                other.run.profile = std::move(first.run.profile);
                return other;
            }
        }
        return first;
    }

    CaseResult judge_case(const Case& one) {
        auto [run, is_right] = attempt_in_every_order(one, true);
        // The emulator may have stopped a kernel at a fault that a GPU would have let pass.
        if (rules_.looks_past_faults && has_device_fault(run)) {
            Attempt unchecked = attempt_in_every_order(one, false);
            is_right = unchecked.is_right;
            run.profile = std::move(unchecked.run.profile);
        }
        CaseResult result = initial_result(one, suite_.emulator, run.status, "");
        result.findings = std::move(run.findings);
        result.profile = std::move(run.profile);
        result.output = std::move(run.errors);
        for (const Finding& finding : result.findings) {
            if (!finding.is_error()) {
                result.warnings.push_back(to_text(finding));
            } else if (result.reason.empty()) {
                result.reason = to_text(finding);
            }
        }
        quote_only_from(all_, result);
        if (is_right && result.profile) {
            judgement_.right_answers.insert(one.id);
            if (auto broken = broken_limit({}, one.limits, *result.profile)) {
                judgement_.broken_limits.insert(one.id);
                add_error(result, Status::failed, std::move(*broken));
            }
        }
        result.rerun = is_failure(result.status) ? emulate_command(one) : "";
        return result;
    }

    std::string emulate_command(const Case& one) const {
        std::vector<std::string> words{"gpulab", "emulate"};
        for (const auto& part : {program_.recipe.compiled,
                                 program_.recipe.flags,
                                 {"--"},
                                 program_.cases.at(one.id).arguments}) {
            words.insert(words.end(), part.begin(), part.end());
        }
        return shell_command(words);
    }

    void require_own_work(const Build& build) {
        std::optional<Finding> fault = forbidden_library(suite_, build);
        if (!fault &&
            std::ranges::none_of(judgement_.cases,
                                 [](const CaseResult& result) {
                                     return result.profile &&
                                            result.profile->counts[Count::global_stores] +
                                                    result.profile->counts[Count::global_atomics] >
                                                0;
                                 }) &&
            build.libraries.empty()) {
            fault = {"no_kernel",
                     "no kernel stored a result in any case; the work belongs on the device"};
        }
        for (CaseResult& result : judgement_.cases) {
            if (fault && judgement_.right_answers.erase(result.id) > 0) {
                std::erase_if(result.findings, is_broken_limit);
                add_error(result, Status::failed, *fault);
            }
        }
    }

    void estimate() {
        if (!suite_.estimated_case || judgement_.right_answers.size() < suite_.cases().size()) {
            return;
        }
        const auto [run, is_right] =
            attempt(*suite_.estimated_case, {.is_checked = false, .gpu = &suite_.gpu});
        const auto own = is_right && run.profile ? kernels_estimate(*run.profile) : std::nullopt;
        judgement_.estimated.emplace().estimate = own;
        // A better algorithm may save most of the traffic too, so a person has to decide.
        constexpr double least_share = 0.02;
        if (const auto& theirs = program_.reference_estimate;
            own && theirs && own->dram_bytes < least_share * theirs->dram_bytes) {
            doubt_ = fmt::format("its kernels move {:.0f} bytes where the reference's move {:.0f}, "
                                 "so host code may do the work",
                                 own->dram_bytes, theirs->dram_bytes);
        }
    }

    const Suite& suite_;
    const Program& program_;
    ClassRules rules_;
    const Sources& own_;
    Sources all_;
    Judgement judgement_;
    std::filesystem::path binary_;
    std::chrono::nanoseconds time_left_;
    std::uint64_t steps_left_;
    std::map<std::string, std::uint64_t> steps_; // by case
    std::string doubt_;
};

} // namespace

Judgement judge_program(const Suite& suite, const Program& program, const Sources& sources) try {
    return ProgramJudge(suite, program, sources).judge();
} catch (const Interrupted&) {
    throw;
} catch (const std::exception& error) {
    return {sources.name(), Grade::machine_fault, error.what()};
}

std::vector<std::string> try_reference(const Suite& suite, Program& program, bool must_be_clean) {
    if (!program.reference) {
        return {};
    }
    // A student's solution may be slower.
    Suite stricter = suite;
    if (auto& rules = stricter.class_rules; rules && rules->time) {
        *rules->time /= 2;
    }
    ProgramJudge judge(stricter, program, *program.reference);
    const Judgement judgement = judge.judge();
    if (judgement.grade == Grade::build_error) {
        return {"the reference does not compile: " + judgement.reason};
    }
    std::vector<std::string> faults;
    for (const CaseResult& result : judgement.cases) {
        if (is_failure(result.status) || (must_be_clean && !result.warnings.empty())) {
            faults.push_back(
                fmt::format("the reference fails {}: {}", result.id,
                            is_failure(result.status) ? result.reason : result.warnings[0]));
        }
    }
    program.reference_estimate = judgement.estimated ? judgement.estimated->estimate : std::nullopt;
    if (faults.empty() && !program.reference_estimate) {
        faults.emplace_back(judgement.estimated
                                ? "the reference does not pass the speed_case within the timeout"
                                : "the reference needs more than half of a student's time. Choose "
                                  "smaller cases, or a longer time_per_student");
    }
    for (const auto& [id, steps] : judge.steps()) {
        program.cases.at(id).step_limit =
            StepLimits::for_any_case + StepLimits::times_the_variant * steps;
    }
    return faults;
}

} // namespace gpulab::host
