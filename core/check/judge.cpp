#include "check/judge.h"

#include "check/cache.h"
#include "check/compiler.h"
#include "check/device_work.h"
#include "check/limits.h"
#include "common/errors.h"
#include "process/interrupt.h"
#include "results/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// Order 0 runs the threads by index, and the others are seeded.
constexpr std::uint64_t orders = 3;

// Turns a timeout into steps, which the emulator counts the same on every machine.
constexpr std::uint64_t steps_per_millisecond = 100'000;

bool is_broken_limit(const Finding& finding) {
    return finding.kind == "limit";
}

// Runs one build of a file on one device.
class SolutionRunner {
public:
    SolutionRunner(const Suite& suite, fs::path file, DeviceWorker& worker, fs::path module)
        : suite_(suite), file_(std::move(file)), worker_(worker), module_(std::move(module)) {}

    CaseResult run(const Case& one, bool timing) {
        CaseOutcome outcome =
            worker_.device().is_emulator() ? run_in_every_order(one) : run_once(one, timing, 0);
        work_.add(outcome);
        CaseResult& result = outcome.result;
        if (result.profile && result.status == Status::passed) {
            if (auto broken = broken_limit(suite_.rules, one.limits, *result.profile)) {
                add_error(result, Status::failed, std::move(*broken));
            }
            if (!counted_ || counted_->status == Status::passed) {
                counted_ = result;
            }
        }
        if (is_failure(result.status)) {
            result.rerun = recheck_command(suite_, file_, one, worker_.device());
            worker_.discard(); // so that the next case fares as it would alone
        }
        return std::move(result);
    }

    const DeviceWork& work() const { return work_; }
    const std::optional<CaseResult>& counted() const { return counted_; }

private:
    CaseOutcome run_once(const Case& one, bool timing, std::uint64_t order) {
        CaseOutcome outcome =
            worker_.run(one, {.timing = timing,
                              .out = artifacts_.path(),
                              .solution = module_,
                              .order = order,
                              .step_limit = steps_per_millisecond * one.timeout.count(),
                              .profile = order == 0});
        if (const Finding* error = first_error(outcome.result.findings);
            error != nullptr && error->kind == "step_limit") {
            add_error(
                outcome.result, Status::timeout,
                {"timeout",
                 fmt::format(
                     "solve did not finish within {} s, counted in steps; --timeout allows more",
                     static_cast<double>(one.timeout.count()) / 1000)});
        }
        const Status status = outcome.result.status;
        const bool lab_failed = outcome.ended_in_lab && !outcome.has_device_fault &&
                                (status == Status::error || status == Status::timeout);
        if (lab_failed || status == Status::skipped) {
            throw MachineError(fmt::format("{} could not run: {}", one.id, outcome.result.reason));
        }
        return outcome;
    }

    CaseOutcome run_in_every_order(const Case& one) {
        const auto is_wrong_answer = [](const CaseOutcome& outcome) {
            return outcome.result.status == Status::failed && !outcome.has_device_fault;
        };
        CaseOutcome first = run_once(one, false, 0);
        if (first.result.status != Status::passed && !is_wrong_answer(first)) {
            return first;
        }
        for (std::uint64_t order = 1; order < orders; ++order) {
            CaseOutcome other = run_once(one, false, order);
            if (other.result.status == first.result.status &&
                other.result.reason == first.result.reason) {
                continue;
            }
            CaseOutcome& worse = other.result.status == Status::passed ? first : other;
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
    fs::path file_;
    DeviceWorker& worker_;
    fs::path module_;
    TemporaryFolder artifacts_ = scratch_folder();
    DeviceWork work_;
    std::optional<CaseResult> counted_;
};

// A GPU counts nothing and hides most races, so the emulator follows it. For a case from --set,
// which may be too large for that, the limits are tested on the largest edge case.
// Returns false once the emulator is too slow to follow, which is no fault of the solution.
bool repeat_on_emulator(CaseResult& result, const Suite& suite, SolutionRunner& emulated) {
    auto edge = std::ranges::find(suite.edge_cases, result.id, &Case::id);
    if (edge == suite.edge_cases.end()) {
        if (!suite.has_limits() || suite.options.overrides.settings.empty()) {
            return true;
        }
        --edge;
    }
    CaseResult second = emulated.run(*edge, false);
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
        const bool timing = suite.options.timing && judgement.passed() + 1 == suite.cases().size();
        CaseResult& result = judgement.cases.emplace_back(runner.run(one, timing));
        if (emulated != nullptr && result.status == Status::passed &&
            !repeat_on_emulator(result, suite, *emulated)) {
            emulated = nullptr;
        }
        // The cases after it are larger, and each would cost the whole timeout again.
        if (result.status == Status::timeout) {
            return;
        }
    }
}

// Work on the host also breaks most limits, and is the better explanation.
void require_device_work(const Suite& suite, const DeviceWork& work, Judgement& judgement) {
    const auto is_right = [](const CaseResult& result) {
        return result.status == Status::passed ||
               std::ranges::any_of(result.findings, is_broken_limit);
    };
    const bool ran_edge_cases = suite.options.overrides.settings.empty() &&
                                judgement.cases.size() == suite.cases().size() &&
                                std::ranges::all_of(judgement.cases, is_right);
    auto finding = ran_edge_cases ? work.missing_kernel() : std::nullopt;
    finding = finding ? finding : work.host_output();
    for (CaseResult& result : judgement.cases) {
        if (finding && is_right(result)) {
            std::erase_if(result.findings, is_broken_limit);
            add_error(result, Status::failed, *finding);
            judgement.counted.reset();
        }
    }
}

void grade_by_cases(Judgement& judgement) {
    const auto failure = std::ranges::find_if(
        judgement.cases, [](const CaseResult& result) { return is_failure(result.status); });
    if (failure == judgement.cases.end()) {
        judgement.grade = Grade::passed;
        return;
    }
    judgement.grade = failure->status == Status::failed    ? Grade::wrong_answer
                      : failure->status == Status::timeout ? Grade::timeout
                                                           : Grade::crash;
    judgement.reason = case_title(*failure) + ": " + failure->reason;
}

void grade_as_unbuilt(Judgement& judgement, const Build& build) {
    judgement.grade = Grade::build_error;
    judgement.compiler_messages = build.messages;
    judgement.reason = build.first_error;
}

void build_and_run(const Suite& suite, DeviceWorker& worker, Judgement& judgement) {
    const Sources sources = gather_sources(judgement.file, suite.problem_header);
    if (sources.edits_problem) {
        judgement.remarks.emplace_back("Your problem.h differs from the lab's, which was used.");
    }
    auto for_emulator = std::async(suite.is_on_gpu() ? std::launch::async : std::launch::deferred,
                                   [&] { return compile(sources, suite.emulator.capabilities); });
    const Build build = compile(sources, worker.device().capabilities);
    if (!build.module) {
        return grade_as_unbuilt(judgement, build);
    }
    judgement.compiler_messages = build.messages;

    DeviceWorker emulator(suite.emulator, suite.work.catalog);
    std::optional<SolutionRunner> emulated;
    if (suite.is_on_gpu()) {
        const Build second = for_emulator.get();
        if (second.module) {
            emulated.emplace(suite, judgement.file, emulator, *second.module);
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
    SolutionRunner runner(suite, judgement.file, worker, *build.module);
    run_suite(suite, runner, emulated ? &*emulated : nullptr, judgement);
    judgement.counted = (emulated ? *emulated : runner).counted();
    require_device_work(suite, (emulated ? *emulated : runner).work(), judgement);
    grade_by_cases(judgement);
}

} // namespace

std::size_t Judgement::passed() const {
    return summarize(cases)[Status::passed];
}

Judgement judge_file(const Suite& suite, const fs::path& file, DeviceWorker& worker) {
    Judgement judgement{file};
    try {
        build_and_run(suite, worker, judgement);
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        judgement.grade = Grade::machine_fault;
        judgement.reason = error.what();
    }
    worker.discard();
    return judgement;
}

void check_hidden_cases(const Suite& suite) {
    DeviceWorker worker(suite.choice.devices.front(), suite.work.catalog);
    for (const Case& one : suite.cases()) {
        if (one.expect.empty()) {
            continue;
        }
        const TemporaryFolder artifacts = scratch_folder();
        const CaseResult own = worker.run(one, {false, artifacts.path()}).result;
        if (own.status == Status::failed) {
            throw UsageError(
                fmt::format("--cases: the lab's own variant fails {}: {}", one.id, own.reason));
        }
    }
}

std::vector<CaseResult> time_built_in_variants(const Suite& suite, DeviceWorker& worker) {
    const TemporaryFolder artifacts = scratch_folder();
    std::vector<CaseResult> results;
    for (const Case& one : built_in_cases(suite, suite.cases().back())) {
        results.push_back(worker.run(one, {true, artifacts.path()}).result);
    }
    worker.discard();
    return results;
}

std::vector<CaseResult> count_built_in_variants(const Suite& suite, const CaseResult& counted) {
    const auto own = std::ranges::find(suite.cases(), counted.id, &Case::id);
    const TemporaryFolder artifacts = scratch_folder();
    DeviceWorker worker(suite.emulator, suite.work.catalog);
    std::vector<CaseResult> results;
    for (const Case& one :
         built_in_cases(suite, own != suite.cases().end() ? *own : suite.edge_cases.back())) {
        results.push_back(worker.run(one, {.out = artifacts.path(), .profile = true}).result);
    }
    return results;
}

std::string case_title(const CaseResult& result) {
    const std::string parameters = parameters_text(result);
    return parameters.empty() ? "the defaults" : parameters;
}

} // namespace gpulab::host
