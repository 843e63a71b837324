#include "run/run.h"
#include "check/limits.h"
#include "cli/baseline.h"
#include "cli/commands.h"
#include "cli/conclude.h"
#include "cli/run_options.h"
#include "common/names.h"
#include "common/shell.h"
#include "process/interrupt.h"
#include "report/text_table.h"
#include "results/results_file.h"
#include "run/assemble.h"
#include "run/case_jobs.h"
#include "run/sanitizer.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

std::vector<std::string> arguments_to_record(const CommandLine& line) {
    std::vector<std::string> words;
    for (const auto& [name, value] : line.options) {
        if (name != "out" && name != "resume") {
            words.push_back(value.empty() ? "--" + name : fmt::format("--{}={}", name, value));
        }
    }
    return words;
}

Cell action_cell(const std::optional<CaseResult>& unrunnable) {
    if (!unrunnable) {
        return {"run", Style::green};
    }
    return is_failure(unrunnable->status) ? Cell{"error", Style::red} : Cell{"skip", Style::yellow};
}

ExitCode list_cases(const Workload& work, std::span<const Queue> queues) {
    std::vector<Row> rows;
    std::size_t unrunnable = 0;
    for (const auto& [devices, positions] : queues) {
        const Device& device = devices.front();
        for (const std::size_t position : positions) {
            const Case& one = work.session.cases[position];
            const auto result = result_if_unrunnable(one, device, work);
            unrunnable += result ? 1 : 0;
            rows.push_back({action_cell(result),
                            {queues.size() > 1 ? device.identity.label : ""},
                            {result ? one.id + ": " + result->reason : one.id}});
        }
    }
    const std::size_t total = rows.size();
    fmt::print("{}\n{} of {} cases would run\n", text_table({{}, {}, {}}, std::move(rows), ""),
               total - unrunnable, total);
    return ExitCode::passed;
}

void check_can_run(const Workload& work, const DeviceChoice& choice, const RunOptions& options) {
    if (options.in_process && (work.session.cases.size() != 1 || choice.devices.size() != 1)) {
        throw UsageError(fmt::format("--in-process runs one case on one device, not {} on {}; "
                                     "narrow it with --variant, --set or --filter",
                                     work.session.cases.size(), choice.devices.size()));
    }
    if (options.profile && !choice.devices.front().is_emulator()) {
        throw UsageError("--profile counts on the emulator, so leave --device out; on a GPU, use "
                         "--in-process under ncu");
    }
    if (!options.sanitizer.empty() && !choice.devices.front().is_emulator()) {
        find_sanitizer();
    }
}

// An exercise's variant is its model answer, so a limit that it breaks is a mistake in the lab.
void warn_of_broken_limits(const Workload& work, Results& results) {
    std::map<std::string_view, const Case*> by_id;
    for (const Case& one : work.session.cases) {
        by_id.emplace(one.id, &one);
    }
    for (CaseResult& result : results.cases) {
        const auto* exercise = find_by_name(work.catalog.lab(result.lab).exercises, result.variant);
        if (exercise == nullptr || !result.profile || result.status != Status::passed) {
            continue;
        }
        if (auto broken =
                broken_limit(exercise->rules, by_id.at(result.id)->limits, *result.profile)) {
            broken->severity = Severity::warning;
            result.warnings.push_back(to_text(*broken));
            result.findings.push_back(std::move(*broken));
        }
    }
}

ExitCode execute(const CommandLine& line, const Workload& work, const DeviceChoice& choice,
                 RunOptions options, const std::optional<Baseline>& baseline) {
    check_can_run(work, choice, options);
    JournalHeader header = describe_run(work, choice, options);
    header.arguments = arguments_to_record(line);
    header.commit = current_commit();
    header.label = line.value("label").value_or(header.commit);
    if (options.out.empty()) {
        options.out = new_results_folder();
    }
    if (!options.in_process) {
        catch_interrupts();
    }
    JournalWriter journal(options.out, header, options.resume);
    try {
        run_cases(work, options, choice, journal);
    } catch (const MachineError& error) {
        fmt::print(stderr, "gpulab: {}\n", error.what()); // what has run is still worth showing
    }

    const bool has_faults = !journal.journal().faults.empty();
    Results results = results_of(journal.take());
    if (options.profile) {
        warn_of_broken_limits(work, results);
    }
    const ExitCode code =
        conclude(results, options.out, {options.strict, options.shard.has_value()}, baseline);
    if (is_interrupted() ? !results.absent.empty() : has_faults) {
        fmt::print("{}. To finish: {} run --resume --out {}\n",
                   is_interrupted() ? "Stopped early" : "The machine failed",
                   shell_quote(program_invocation_name), shell_quote(options.out.string()));
    }
    return code;
}

ExitCode run(const CommandLine& typed) {
    const CommandLine line = with_earlier_arguments(with_lab_folders(typed));
    std::optional<Results> earlier;
    if (const auto folder = line.value("rerun-failed")) {
        earlier = read_results(*folder);
    }
    const RunOptions options = read_run_options(line);
    auto baseline = read_baseline(line);
    if (baseline) {
        baseline->rules.partial =
            options.shard || earlier || line.has("filter") || line.has("variant");
    }
    if (earlier && summarize(earlier->cases).failures() == 0) {
        fmt::print("Nothing failed in {}, so there is nothing to rerun.\n{}",
                   *line.value("rerun-failed"), regressions_remark(*line.value("rerun-failed")));
        return judge(*earlier).code;
    }

    const DeviceChoice choice = devices_for(options);
    Workload work = load_workload(options, choice.devices.front().identity.kind);
    if (earlier) {
        keep_failures(work.session, *earlier);
    }
    if (!choice.remark.empty()) {
        fmt::print(stderr, "{}\n\n", choice.remark);
    }
    if (line.has("dry-run")) {
        return list_cases(work, queue_cases(work.session, options, choice, {}));
    }
    return execute(line, work, choice, options, baseline);
}

} // namespace

Command run_command() {
    return {"run", "SESSION.yaml... | LAB_FOLDER",
            "Run sessions, a lab's folder, or one lab with --lab NAME", run_options(), run};
}

} // namespace gpulab::host
