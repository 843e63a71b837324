#include "check/judge.h"

#include "check/cache.h"
#include "check/compiler.h"
#include "check/diagnosis.h"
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

// One build of the file, on one device.
class Contestant {
public:
    Contestant(const Exam& exam, fs::path file, const Device& device, fs::path module)
        : exam_(exam), file_(std::move(file)), device_(device), module_(std::move(module)),
          worker_(device, exam.work.catalog) {}

    CaseResult run(const Case& one, bool timing) {
        const bool is_emulated = device_.identity.kind == "emulator";
        CaseResult result = is_emulated ? run_in_every_order(one) : run_once(one, timing, {});
        if (is_failure(result.status)) {
            result.rerun = recheck_command(exam_, file_, one, device_);
            worker_.discard(); // so that the next case fares as it would alone
        }
        return result;
    }

    bool may_have_launched() const { return has_launched_; }

private:
    CaseResult run_once(const Case& one, bool timing, std::optional<std::uint64_t> order) {
        auto [result, counts] =
            worker_.run(one, {timing, artifacts_.path(), {}, {}, module_, order});
        diagnose(result);
        if (is_beyond_the_student(result)) {
            throw MachineError(fmt::format("{} could not run: {}", one.id, result.reason));
        }
        // With no counts, as on a GPU, the solution gets the benefit of the doubt.
        has_launched_ |= !counts || counts->launches > 0;
        if (counts && result.status == Status::passed) {
            if (auto broken = broken_rule(exam_.rules, *counts)) {
                result.status = Status::failed;
                result.reason = std::move(*broken);
            }
        }
        return std::move(result);
    }

    CaseResult run_in_every_order(const Case& one) {
        CaseResult first = run_once(one, false, 0);
        if (first.status != Status::passed && !is_wrong_item(first)) {
            return first;
        }
        for (std::uint64_t order = 1; order < orders; ++order) {
            CaseResult other = run_once(one, false, order);
            if (other.status == first.status && other.reason == first.reason) {
                continue;
            }
            CaseResult& worse = other.status == Status::passed ? first : other;
            if (is_wrong_item(worse)) {
                worse.reason += "; the answer changes with the order in which threads run, so "
                                "look for a missing __syncthreads(), grid.sync() or atomic";
            }
            return worse;
        }
        return first;
    }

    const Exam& exam_;
    fs::path file_;
    const Device& device_;
    fs::path module_;
    ScratchFolder artifacts_;
    DeviceWorker worker_;
    bool has_launched_ = false;
};

// A GPU counts no launches or shuffles and hides most races, so the emulator follows it. A case
// that may be too large for that is held to the rules on the smallest edge case.
// Returns false once the emulator is too slow to follow, which is no fault of the solution.
bool confirm(CaseResult& result, const Exam& exam, Contestant& emulated) {
    auto edge = std::ranges::find(exam.edge_cases, result.id, &Case::id);
    if (edge == exam.edge_cases.end()) {
        if (exam.rules.empty()) {
            return true;
        }
        edge = exam.edge_cases.begin();
    }
    CaseResult second = emulated.run(*edge, false);
    const bool rules_hold = exam.rules.empty() || edge != exam.edge_cases.begin();
    if (second.status == Status::timeout && rules_hold) {
        result.warnings.emplace_back("from here on, the emulator was too slow to look for races");
        return false;
    }
    if (is_failure(second.status)) {
        result.status = second.status;
        result.reason = "right on the GPU this time, but on the emulator: " + second.reason;
        result.rerun = std::move(second.rerun);
        result.warnings = std::move(second.warnings);
        result.time.reset();
    }
    return true;
}

void run_cases(const Exam& exam, Contestant& contestant, Contestant* emulated,
               Judgement& judgement) {
    for (const Case& one : exam.cases()) {
        const bool timing = exam.options.timing && judgement.passed() + 1 == exam.cases().size();
        CaseResult& result = judgement.cases.emplace_back(contestant.run(one, timing));
        if (emulated != nullptr && result.status == Status::passed &&
            !confirm(result, exam, *emulated)) {
            emulated = nullptr;
        }
        // The cases after it are larger, and each would cost the whole timeout again.
        if (result.status == Status::timeout) {
            return;
        }
    }
}

// One tiny case may rightly be answered with no kernel, but not all the edge cases.
void require_a_kernel(const Exam& exam, const Contestant& counted, Judgement& judgement) {
    if (!counted.may_have_launched() && exam.options.overrides.settings.empty() &&
        judgement.passed() == exam.cases().size()) {
        for (CaseResult& result : judgement.cases) {
            result.status = Status::failed;
            result.reason = "solve launched no kernel in any case; the work belongs on the device";
            result.time.reset();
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
    judgement.reason = parameters_text(*failure) + ": " + failure->reason;
}

void grade_as_unbuilt(Judgement& judgement, const std::string& messages) {
    judgement.grade = Grade::build_error;
    judgement.compiler_messages = messages;
    judgement.reason = first_error(messages);
}

void examine(const Exam& exam, const Device& device, Judgement& judgement) {
    const Sources sources = gather_sources(judgement.file, exam.problem_header);
    if (sources.edits_problem) {
        judgement.remarks.emplace_back("Your problem.h differs from the lab's, which was used.");
    }
    auto for_emulator = std::async(exam.is_on_gpu() ? std::launch::async : std::launch::deferred,
                                   [&] { return compile(sources, exam.emulator.capabilities); });
    const Build build = compile(sources, device.capabilities);
    if (!build.module) {
        return grade_as_unbuilt(judgement, build.messages);
    }
    judgement.compiler_messages = build.messages;

    std::optional<Contestant> emulated;
    if (exam.is_on_gpu()) {
        const Build second = for_emulator.get();
        if (second.module) {
            emulated.emplace(exam, judgement.file, exam.emulator, *second.module);
        } else if (exam.rules.empty()) {
            judgement.remarks.push_back(
                "Only the GPU judged this file, which does not build for the emulator: " +
                first_error(second.messages));
        } else {
            judgement.remarks.emplace_back(
                "nvcc builds this file, but the exercise has a rule that "
                "the emulator enforces, so it must build there too.");
            return grade_as_unbuilt(judgement, second.messages);
        }
    }
    Contestant contestant(exam, judgement.file, device, *build.module);
    run_cases(exam, contestant, emulated ? &*emulated : nullptr, judgement);
    require_a_kernel(exam, emulated ? *emulated : contestant, judgement);
    grade_by_cases(judgement);
}

} // namespace

std::string_view to_text(Grade grade) {
    constexpr std::array names{"passed", "wrong_answer", "build_error",
                               "crash",  "timeout",      "machine_fault"};
    return names.at(static_cast<std::size_t>(grade));
}

std::size_t Judgement::passed() const {
    return summarize(cases)[Status::passed];
}

Judgement judge_file(const Exam& exam, const fs::path& file, const Device& device) {
    Judgement judgement{file};
    try {
        examine(exam, device, judgement);
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        judgement.grade = Grade::machine_fault;
        judgement.reason = error.what();
    }
    return judgement;
}

void require_sound_expectations(const Exam& exam) {
    DeviceWorker worker(exam.choice.devices.front(), exam.work.catalog);
    for (const Case& one : exam.cases()) {
        if (one.expect.empty()) {
            continue;
        }
        const ScratchFolder artifacts;
        const CaseResult own = worker.run(one, {false, artifacts.path()}).result;
        if (own.status == Status::failed) {
            throw UsageError(
                fmt::format("--cases: the lab's own variant fails {}: {}", one.id, own.reason));
        }
    }
}

std::vector<CaseResult> time_rivals(const Exam& exam, const Device& device) {
    const ScratchFolder artifacts;
    DeviceWorker worker(device, exam.work.catalog);
    std::vector<CaseResult> results;
    for (const Case& rival : rivals_of(exam, exam.cases().back())) {
        results.push_back(worker.run(rival, {true, artifacts.path()}).result);
    }
    return results;
}

std::string parameters_text(const CaseResult& result) {
    const std::size_t open = result.id.find('[');
    return open == std::string::npos ? "the defaults"
                                     : result.id.substr(open + 1, result.id.size() - open - 2);
}

} // namespace gpulab::host
