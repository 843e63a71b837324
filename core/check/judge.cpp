#include "check/judge.h"

#include "check/cache.h"
#include "check/device_work.h"
#include "check/limits.h"
#include "check/sandbox.h"
#include "common/errors.h"
#include "process/interrupt.h"
#include "results/verdict.h"
#include "worker/estimate.h"
#include "worker/solution_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

Confinement confinement_for(const Suite& suite, const fs::path& module) {
    if (!suite.class_rules) {
        return {};
    }
    Confinement confinement = confine(*suite.class_rules, module.parent_path(), Access::read);
    if (const auto time = suite.class_rules->time) {
        confinement.time_left = std::make_shared<std::chrono::nanoseconds>(*time);
    }
    return confinement;
}

// Runs one build of a file on one device.
class SolutionRunner {
public:
    SolutionRunner(const Suite& suite, const Sources& sources, const Device& device,
                   const fs::path& module)
        : suite_(suite), sources_(sources),
          worker_(device, suite.work.catalog, module, confinement_for(suite, module)) {
        if (suite.class_rules && suite.class_rules->time) {
            steps_left_ = steps_in(*suite.class_rules->time);
        }
    }

    // Notes in the judgement whether the case breaks a limit.
    CaseOutcome run(const Case& one, bool timing, Judgement& judgement) {
        CaseOutcome outcome =
            worker_.device().is_emulator() ? run_in_every_order(one) : run_once(one, timing, 0);
        if (suite_.class_rules && suite_.class_rules->looks_past_faults &&
            outcome.has_device_fault && outcome.result.status == Status::failed) {
            look_past_fault(one, outcome);
        }
        work_.add_launches(outcome);
        if (outcome.has_right_answers) {
            work_.add(last_.provenance,
                      needs_replay(last_.provenance) ? replay(one) : Provenance());
        }
        CaseResult& result = outcome.result;
        if (suite_.class_rules) {
            quote_only_from(sources_, result);
        }
        const bool is_counted = result.profile && result.status == Status::passed;
        if (auto broken = result.profile && outcome.has_right_answers
                              ? broken_limit(suite_.rules, one.limits, *result.profile)
                              : std::nullopt) {
            judgement.broken_limits.insert(one.id);
            if (is_counted) {
                add_error(result, Status::failed, std::move(*broken));
            }
        }
        const bool is_hidden = suite_.class_rules && suite_.class_rules->hidden.contains(one.id);
        if (is_counted && !is_hidden && (!counted_ || counted_->status == Status::passed)) {
            counted_ = result;
        }
        if (is_failure(result.status)) {
            result.rerun = recheck_command(suite_, sources_.name(), one, worker_.device());
            judgement.orders[one.id] = outcome.order;
            worker_.discard(); // so that the next case fares as it would alone
        }
        return outcome;
    }

    CaseResult estimate(const Case& one) {
        CaseResult result =
            estimate_case(worker_, one, suite_.gpu, artifacts_.path(), suite_.is_for_profile);
        worker_.discard();
        return result;
    }

    const DeviceWork& work() const { return work_; }
    const std::optional<CaseResult>& counted() const { return counted_; }

private:
    CaseOutcome run_once(const Case& one, bool timing, std::uint64_t order,
                         bool unchecked = false) {
        CaseSettings settings{.timing = timing,
                              .out = artifacts_.path(),
                              .order = order,
                              .profile = order == 0,
                              .unchecked = unchecked};
        CaseOutcome outcome = worker_.device().is_emulator() ? run_within_steps(one, settings)
                                                             : worker_.run(one, settings);
        outcome.order = order;
        last_ = {settings, outcome.steps, outcome.provenance};
        const Status status = outcome.result.status;
        const bool lab_failed = outcome.ended_in_lab && !outcome.has_device_fault &&
                                (status == Status::error || status == Status::timeout);
        if (lab_failed || status == Status::skipped) {
            throw MachineError(fmt::format("{} could not run: {}", one.id, outcome.result.reason));
        }
        return outcome;
    }

    CaseOutcome run_within_steps(const Case& one, CaseSettings& settings) {
        settings.step_limit = std::min(
            steps_left_, suite_.step_limits->of(one, suite_.emulator, suite_.work.catalog));
        CaseOutcome outcome = worker_.run(one, settings);
        if (outcome.steps > steps_left_) {
            throw TimeIsUp();
        }
        steps_left_ -= outcome.steps;
        if (const Finding* error = first_error(outcome.result.findings);
            error != nullptr && error->kind == "step_limit") {
            add_error(outcome.result, Status::timeout,
                      {"timeout", fmt::format("solve did not finish within {} times the steps of "
                                              "the lab's own variant",
                                              StepLimits::times_the_variant)});
        }
        return outcome;
    }

    // Kernels may do anything with inputs that they were not written for, so only the provenance
    // counts, and the processes are not used again.
    Provenance replay(const Case& one) {
        CaseSettings settings = last_.settings;
        settings.is_replay = true;
        settings.profile = false;
        settings.step_limit = 10 * last_.steps + 1'000'000;
        Provenance provenance = worker_.run(one, settings).provenance;
        worker_.discard();
        return provenance;
    }

    // The emulator stopped the kernel at a fault that a GPU would have let pass.
    void look_past_fault(const Case& one, CaseOutcome& outcome) {
        worker_.discard();
        outcome.has_right_answers = true;
        for (std::uint64_t order = 0; order < thread_orders && outcome.has_right_answers; ++order) {
            CaseOutcome unchecked = run_once(one, false, order, true);
            outcome.has_right_answers = unchecked.result.status == Status::passed;
            if (order == 0) {
                outcome.result.profile = std::move(unchecked.result.profile);
            }
        }
    }

    CaseOutcome run_in_every_order(const Case& one) {
        const auto is_wrong_answer = [](const CaseOutcome& outcome) {
            return outcome.result.status == Status::failed && !outcome.has_device_fault;
        };
        CaseOutcome first = run_once(one, false, 0);
        if (first.result.status != Status::passed && !is_wrong_answer(first)) {
            return first;
        }
        for (std::uint64_t order = 1; order < thread_orders; ++order) {
            CaseOutcome other = run_once(one, false, order);
            if (other.result.status == first.result.status &&
                other.result.reason == first.result.reason) {
                continue;
            }
            CaseOutcome& worse = other.result.status == Status::passed ? first : other;
            worse.has_right_answers = first.has_right_answers && other.has_right_answers;
            worse.result.profile = first.result.profile;
            if (is_wrong_answer(worse)) {
                add_error(worse.result, Status::failed,
                          {"order_dependent",
                           "the answer changes with the order in which threads run",
                           "Look for a missing __syncthreads(), grid.sync() or atomic."});
            }
            return worse;
        }
        return first;
    }

    const Suite& suite_;
    const Sources& sources_;
    SolutionWorker worker_;
    struct {
        CaseSettings settings;
        std::uint64_t steps = 0;
        Provenance provenance;
    } last_;                                                               // of the latest run
    std::uint64_t steps_left_ = std::numeric_limits<std::uint64_t>::max(); // for all cases
    TemporaryFolder artifacts_ = scratch_folder();
    DeviceWork work_;
    std::optional<CaseResult> counted_;
};

// A GPU counts nothing and hides most races, so the emulator follows it. For a case from --set,
// which may be too large for that, the limits are tested on the largest edge case.
// Returns false once the emulator is too slow to follow, which is no fault of the solution.
bool repeat_on_emulator(const Suite& suite, SolutionRunner& emulated, Judgement& judgement) {
    CaseResult& result = judgement.cases.back();
    auto edge = std::ranges::find(suite.edge_cases, result.id, &Case::id);
    if (edge == suite.edge_cases.end()) {
        if (!suite.has_limits() || suite.options.overrides.settings.empty()) {
            return true;
        }
        --edge;
    }
    CaseResult second = emulated.run(*edge, false, judgement).result;
    if (second.status == Status::timeout && (!suite.has_limits() || emulated.counted())) {
        result.warnings.emplace_back(
            "from here on, the emulator was too slow to look for races or to count");
        return false;
    }
    if (second.id == result.id) {
        result.profile = std::move(second.profile);
    }
    if (const Finding* error = first_error(second.findings);
        error != nullptr && is_broken_limit(*error)) {
        add_error(result, Status::failed, *error);
        result.rerun = std::move(second.rerun);
    } else if (is_failure(second.status)) {
        result.status = second.status;
        result.reason = "right on the GPU this time, but on the emulator: " + second.reason;
        result.findings = std::move(second.findings);
        result.findings.insert(
            result.findings.begin(),
            Finding{
                "emulator_only",
                "the answer was right on the GPU this time, but the case fails on the emulator"});
        result.rerun = std::move(second.rerun);
        result.warnings = std::move(second.warnings);
        result.time.reset();
    }
    return true;
}

void run_suite(const Suite& suite, SolutionRunner& runner, SolutionRunner* emulated,
               Judgement& judgement) {
    for (const Case& one : suite.cases()) {
        const bool timing = suite.options.timing && &one == &suite.visible_cases().back() &&
                            judgement.right_answers.size() == judgement.cases.size() &&
                            (suite.class_rules || judgement.passed() == judgement.cases.size());
        CaseOutcome outcome = runner.run(one, timing, judgement);
        if (outcome.has_right_answers) {
            judgement.right_answers.insert(one.id);
        }
        const CaseResult& result = judgement.cases.emplace_back(std::move(outcome.result));
        if (emulated != nullptr && result.status == Status::passed &&
            !repeat_on_emulator(suite, *emulated, judgement)) {
            emulated = nullptr;
        }
        // The cases after it are larger, and each would cost the whole timeout again. For points,
        // each case counts, and the rules limit the total time.
        if (result.status == Status::timeout && !suite.class_rules) {
            return;
        }
    }
}

// Work that is not the student's kernels' also breaks most limits, and is the better explanation.
void require_own_work(const Suite& suite, const Build& build, const DeviceWork& work,
                      Judgement& judgement) {
    // With points for each case, the few that need no kernel would otherwise earn some.
    const bool judges_launches =
        suite.class_rules || (suite.options.overrides.settings.empty() &&
                              judgement.right_answers.size() == suite.cases().size());
    auto finding = forbidden_library(suite, build);
    finding = finding || !judges_launches ? finding : work.missing_kernel();
    finding = finding ? finding : work.work_on_host();
    for (CaseResult& result : judgement.cases) {
        if (finding && judgement.right_answers.erase(result.id) > 0) {
            std::erase_if(result.findings, is_broken_limit);
            add_error(result, Status::failed, *finding);
            judgement.counted.reset();
        }
    }
}

void grade_as_unbuilt(Judgement& judgement, const Build& build) {
    judgement.grade = Grade::build_error;
    judgement.compiler_messages = build.messages;
    judgement.reason = build.first_error;
    judgement.gap = build.gap;
}

void build_and_run(const Suite& suite, const Sources& sources, const Device& device,
                   Judgement& judgement) {
    if (sources.edits_problem) {
        judgement.remarks.emplace_back("Your problem.h differs from the lab's, which was used.");
    }
    auto for_emulator =
        std::async(suite.is_on_gpu() ? std::launch::async : std::launch::deferred, [&] {
            return compile(sources, suite.emulator.capabilities, suite.class_rules);
        });
    const Build build = compile(sources, device.capabilities, suite.class_rules, suite.libraries);
    if (!build.module) {
        return grade_as_unbuilt(judgement, build);
    }
    judgement.compiler_messages = build.messages;

    std::string gap = build.gap;
    std::optional<SolutionRunner> emulated;
    if (suite.is_on_gpu()) {
        const Build second = for_emulator.get();
        if (second.module) {
            emulated.emplace(suite, sources, suite.emulator, *second.module);
            gap = second.gap;
        } else if (!suite.has_limits()) {
            judgement.remarks.push_back(
                "Only the GPU judged this file, which does not build for the emulator: " +
                second.first_error);
        } else {
            judgement.remarks.emplace_back(
                "nvcc builds this file, but the exercise has limits that "
                "the emulator enforces, so it must build there too.");
            return grade_as_unbuilt(judgement, second);
        }
    }
    SolutionRunner runner(suite, sources, device, *build.module);
    if (suite.estimated_case && suite.is_for_profile) {
        judgement.estimated = runner.estimate(*suite.estimated_case);
        if (judgement.estimated->status == Status::skipped) {
            judgement.grade = Grade::timeout;
            return;
        }
    }
    try {
        run_suite(suite, runner, emulated ? &*emulated : nullptr, judgement);
        if (suite.estimated_case && !suite.is_for_profile &&
            judgement.right_answers.size() == suite.cases().size()) {
            judgement.estimated = runner.estimate(*suite.estimated_case);
        }
    } catch (const TimeIsUp&) {
        judgement.remarks.push_back(
            fmt::format("The {:g} s for this exercise ran out, so the other cases were not run.",
                        std::chrono::duration<double>(*suite.class_rules->time).count()));
    }
    judgement.counted = (emulated ? *emulated : runner).counted();
    require_own_work(suite, build, (emulated ? *emulated : runner).work(), judgement);
    grade_by_cases(suite.cases().size(), judgement);
    judgement.gap = judgement.grade == Grade::passed ? "" : gap;
}

} // namespace

std::optional<Finding> forbidden_library(const Suite& suite, const Build& build) {
    for (const std::string& library : build.libraries) {
        if (std::ranges::count(suite.libraries, library) == 0) {
            return Finding{"library",
                           fmt::format("the file calls the library {}, which this exercise does "
                                       "not allow",
                                       library),
                           "Do that work in kernels of your own."};
        }
    }
    return std::nullopt;
}

void grade_by_cases(std::size_t total, Judgement& judgement) {
    const auto failure = std::ranges::find_if(
        judgement.cases, [](const CaseResult& result) { return is_failure(result.status); });
    if (failure == judgement.cases.end()) {
        judgement.grade = judgement.cases.size() == total ? Grade::passed : Grade::timeout;
        return;
    }
    judgement.grade = failure->status == Status::failed    ? Grade::wrong_answer
                      : failure->status == Status::timeout ? Grade::timeout
                                                           : Grade::crash;
    judgement.reason = case_title(*failure) + ": " + failure->reason;
}

std::size_t Judgement::passed() const {
    return summarize(cases)[Status::passed];
}

Judgement judge_sources(const Suite& suite, const Sources& sources, const Device& device) {
    Judgement judgement{sources.name()};
    try {
        build_and_run(suite, sources, device, judgement);
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        judgement.grade = Grade::machine_fault;
        judgement.reason = error.what();
    }
    return judgement;
}

Judgement judge_file(const Suite& suite, const fs::path& file, const Device& device) {
    try {
        Sources sources = gather_sources(file, suite.problem_header);
        sources.flags = suite.options.compiler_flags;
        return judge_sources(suite, sources, device);
    } catch (const UsageError& error) {
        return {file, Grade::machine_fault, error.what()};
    }
}

Judgement visible_part(const Suite& suite, Judgement judgement) {
    const std::size_t visible = suite.visible_cases().size();
    if (visible < suite.cases().size() && judgement.cases.size() >= visible) {
        judgement.cases.resize(visible);
        if (judgement.grade != Grade::machine_fault) {
            grade_by_cases(visible, judgement);
        }
    }
    return judgement;
}

std::vector<CaseResult> run_built_in_variants(const Suite& suite, const Case& one,
                                              const Device& device, CaseSettings settings) {
    const TemporaryFolder artifacts = scratch_folder();
    settings.out = artifacts.path();
    DeviceWorker worker(device, suite.work.catalog);
    std::vector<CaseResult> results;
    for (const Case& variant : built_in_cases(suite, one)) {
        results.push_back(worker.run(variant, settings).result);
    }
    return results;
}

std::vector<CaseResult> count_built_in_variants(const Suite& suite, const CaseResult& counted) {
    const auto own = std::ranges::find(suite.cases(), counted.id, &Case::id);
    return run_built_in_variants(suite, own != suite.cases().end() ? *own : suite.edge_cases.back(),
                                 suite.emulator, {.profile = true});
}

std::vector<CaseResult> estimate_built_in_variants(const Suite& suite, const std::string& only) {
    const TemporaryFolder artifacts = scratch_folder();
    DeviceWorker worker(suite.emulator, suite.work.catalog);
    std::vector<CaseResult> results;
    for (const Case& variant : built_in_cases(suite, suite.estimated_case.value())) {
        if (only.empty() || variant.variant == only) {
            results.push_back(estimate_case(worker, variant, suite.gpu, artifacts.path()));
        }
    }
    return results;
}

std::string case_title(const CaseResult& result) {
    const std::string parameters = parameters_text(result);
    return parameters.empty() ? "the defaults" : parameters;
}

} // namespace gpulab::host
