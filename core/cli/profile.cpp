#include "check/feedback.h"
#include "check/limits.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "cli/whole_program.h"
#include "common/files.h"
#include "common/names.h"
#include "report/counts_view.h"
#include "report/estimates_view.h"
#include "report/findings.h"
#include "report/reports.h"
#include "report/text_table.h"
#include "report/waste.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_wastes = 5;

struct Profiled {
    ExitCode code;
    std::string title{};
    std::optional<Profile> profile{};
    std::string more{}; // follows the wasteful lines
};

void show(const CommandLine& line, const GpuFigures& gpu, const std::string& title,
          const Profile& profile, const std::string& more) {
    const auto page = line.value("html");
    if (page) {
        write_atomically(*page, profile_html(title, profile, gpu));
    }
    // A launch that was left out has an estimate, and no counts.
    if (std::ranges::any_of(profile.launches, [](const CountedLaunch& launch) {
            return launch.estimate && launch.estimate->is_sampled && launch.lines.empty();
        })) {
        return fmt::print("\n{}{}\n", estimates_view(profile), estimates_caveat(gpu));
    }
    fmt::print("\n{}", launches_view(profile));
    if (line.has("lines") && !profile.lines.empty()) {
        fmt::print("\nCounts of each line, over all launches\n{}",
                   counts_view(lines_table(profile.lines)));
    }
    const std::string waste = waste_view(profile, most_wastes, "  ");
    fmt::print("\n{}{}{}\n{} {}\n", estimates_view(profile),
               waste.empty() ? "No line wastes much.\n" : "The lines that waste most\n" + waste,
               more, estimates_caveat(gpu), counts_caveat);
    if (page) {
        fmt::print("Wrote {}\n", *page);
    }
}

Profiled profile_program(const CommandLine& line, const GpuFigures& gpu) {
    for (const char* option : {"set", "seed", "plugin-path"}) {
        if (line.has(option)) {
            throw UsageError(
                fmt::format("--{} is for an exercise: gpulab profile LAB/EXERCISE FILE", option));
        }
    }
    auto [code, run] = run_whole_program(line, gpu);
    if (run && !run->profile) {
        fmt::print(stderr, "gpulab: there are no counts: the program did not reach its end\n");
        return {ExitCode::failed};
    }
    return run ? Profiled{code, run->name, std::move(run->profile)} : Profiled{code};
}

Suite suite_to_profile(const CommandLine& line, const GpuFigures& gpu) {
    if (line.operands.size() != 2 || !fs::is_regular_file(line.operands[1])) {
        throw UsageError(line.operands.size() > 2
                             ? "an exercise takes one file; to compare two, write: gpulab profile "
                               "LAB/EXERCISE FILE --against OTHER"
                             : fmt::format("there is no file {}; for an exercise, name one file "
                                           "that exists: gpulab profile LAB/EXERCISE FILE",
                                           in_quotes(line.operands.back())));
    }
    refuse_to_overwrite_operands(line);
    RunOptions options = read_run_options(line);
    options.sessions.clear();
    options.device = "emulator";
    options.overrides.seed = options.overrides.seed.value_or(Session().seed);
    Suite suite = with_exercise(prepare_devices(options), line.operands[0]);
    std::vector<Case>& cases = suite.work.session.cases;
    cases.erase(cases.begin(), cases.end() - 1);
    suite.estimated_case = cases[0];
    suite.is_for_profile = true;
    suite.gpu = gpu;
    return suite;
}

// The estimates are from a run of their own, whose grids may be larger.
void add_estimates(Profile& profile, const Profile& estimated) {
    if (std::ranges::equal(profile.launches, estimated.launches, {}, &CountedLaunch::kernel,
                           &CountedLaunch::kernel)) {
        for (std::size_t i = 0; i < profile.launches.size(); ++i) {
            profile.launches[i].estimate = estimated.launches[i].estimate;
        }
        profile.timeline = estimated.timeline;
    } else {
        profile = estimated;
    }
}

std::string estimates_beside_variants(const Suite& suite, const CaseResult& own) {
    std::vector<CaseResult> results = estimate_built_in_variants(suite);
    results.insert(results.begin(), own)->variant = "yours";
    std::vector<Row> rows;
    for (const CaseResult& result : results) {
        if (result.estimate) {
            rows.push_back({{result.variant},
                            {estimate_text(result.estimate->microseconds)},
                            {result.estimate->limited_by}});
        }
    }
    return fmt::format("\nEstimates for {}\n{}", case_title(own),
                       text_table({{}, {"estimate", true}, {"limited by"}}, std::move(rows)));
}

// The suite has only its largest case. A broken limit is what the profile is to explain, so it is
// only a warning in the JSON, and leaves the exit code at 0.
Profiled profile_solution(const CommandLine& line, const GpuFigures& gpu, bool with_variants) {
    Suite suite = suite_to_profile(line, gpu);
    const std::vector<std::string> rules = std::exchange(suite.rules, {});
    const std::vector<Limit> limits = std::exchange(suite.work.session.cases[0].limits, {});

    Judgement judgement = judge_file(suite, line.operands[1], suite.emulator);
    const std::optional<CaseResult>& estimated = judgement.estimated;
    if (estimated && estimated->status == Status::skipped) {
        fmt::print("{}: {} is {}.\n", suite.name, case_title(*estimated), estimated->reason);
        write_program_json(line, {.profile = estimated->profile}, false);
        return {ExitCode::passed, suite.name, estimated->profile};
    }
    const std::optional<CaseResult> counted = std::exchange(judgement.counted, std::nullopt);
    auto broken =
        counted && counted->profile ? broken_limit(rules, limits, *counted->profile) : std::nullopt;
    Judgement as_checked = judgement;
    if (broken) {
        add_error(as_checked.cases[0], Status::failed, *broken);
        as_checked.grade = Grade::wrong_answer;
    }
    fmt::print("{}", feedback_text(suite, as_checked, suite.emulator, {}));
    if (judgement.grade == Grade::machine_fault) {
        return {ExitCode::no_verdict};
    }
    const ExitCode code = judgement.grade == Grade::passed ? ExitCode::passed : ExitCode::failed;
    ProgramRun run{.exit_code = static_cast<int>(code)};
    if (judgement.cases.empty()) {
        run.findings = {build_error(judgement.compiler_messages, !judgement.gap.empty())};
    } else {
        run.findings = judgement.cases[0].findings;
        run.profile = judgement.cases[0].profile;
    }
    if (run.profile && estimated && estimated->profile) {
        add_estimates(*run.profile, *estimated->profile);
    }
    std::string more;
    if (counted && counted->profile && with_variants) {
        run.blocks = run.checked_blocks = counted->profile->counts[Count::blocks];
        more = '\n' + counts_beside_variants(*counted, count_built_in_variants(suite, *counted)) +
               estimates_beside_variants(suite, estimated.value());
    }
    if (broken) {
        broken->severity = Severity::warning;
        more += "\n'gpulab check' refuses this file, for the reason at the top.\n";
        run.findings.push_back(std::move(*broken));
    }
    write_program_json(line, run, !judgement.cases.empty());
    return {code, suite.name, std::move(run.profile), more};
}

// The same command for the other file, which writes nothing. Returns the name of the first file
// too.
std::pair<CommandLine, std::string> with_other_file(CommandLine line, const std::string& other) {
    const auto file = std::ranges::find_if(
        line.operands, [](const std::string& word) { return word.ends_with(".cu"); });
    if (file == line.operands.end() || !fs::is_regular_file(other)) {
        throw UsageError(file == line.operands.end()
                             ? "--against needs a first file: gpulab profile A.cu --against B.cu"
                             : fmt::format("there is no file {}", in_quotes(other)));
    }
    std::string first = std::exchange(*file, other);
    refuse_to_overwrite_operands(line);
    std::erase_if(line.options, [](const auto& option) { return option.first == "json"; });
    return {std::move(line), std::move(first)};
}

ExitCode run_profile(const CommandLine& line) {
    const GpuFigures gpu = read_gpu(line.value("gpu").value_or(default_gpu));
    const auto profile_of = [&](const CommandLine& one, bool with_variants) {
        return names_exercise(one) ? profile_solution(one, gpu, with_variants)
                                   : profile_program(one, gpu);
    };
    const std::optional<std::string> against = line.value("against");
    const auto [other_line, first_name] =
        against ? with_other_file(line, *against) : std::pair(line, "");
    const Profiled own = profile_of(line, true);
    if (!own.profile) {
        return own.code;
    }
    show(line, gpu, own.title, *own.profile, own.more);
    if (!against) {
        return own.code;
    }
    fmt::print("\nAgainst {}\n", one_line(*against));
    const Profiled other = profile_of(other_line, false);
    if (other.profile) {
        fmt::print("\n{}", side_by_side(first_name, *own.profile, *against, *other.profile));
    }
    return own.code != ExitCode::passed ? own.code : other.code;
}

} // namespace

Command profile_command() {
    std::vector<Option> options = program_options();
    options.insert(options.end(),
                   {gpu_option(),
                    {"against", "FILE", "profile this file too, and show the two side by side"},
                    {"html", "FILE", "write a page with the source, its counts and pictures"},
                    {"lines", "", "print the counts of every source line too"},
                    {"set", "PARAM=VALUE", "for an exercise: use this case, not its largest", true},
                    {"seed", "N", "for an exercise: the seed of generated inputs (default 1)"},
                    plugin_path_option()});
    return {"profile",
            "FILE... [NVCC FLAGS] [-- ARGUMENTS], or LAB/EXERCISE FILE",
            "Run a CUDA program on the emulator, estimate its time, and show which lines cost most",
            options,
            run_profile,
            true};
}

} // namespace gpulab::host
