#include "debug/targets.h"

#include "check/compiler.h"
#include "check/judge.h"
#include "common/errors.h"
#include "common/names.h"
#include "emulate/program.h"
#include "report/findings.h"
#include "worker/solution_client.h"

#include <fmt/format.h>

namespace gpulab::host {

DebugTarget program_target(std::vector<std::string> words, std::span<const std::string> arguments,
                           bool is_checked) {
    const ProgramSettings settings{is_checked ? "all" : "none"};
    std::vector<std::string> command{program_name(words)};
    std::ranges::copy(arguments, std::back_inserter(command));
    std::filesystem::path program = std::filesystem::absolute(words[0]);
    if (words.size() > 1 || (program.has_extension() && program.extension() != ".out") ||
        access(program.c_str(), X_OK) != 0) {
        words.emplace_back("-G");
        const ProgramBuild build = build_program(words, settings);
        if (!build.program) {
            throw UsageError(std::string(trim(build.messages)));
        }
        fmt::print(stderr, "{}", build.messages);
        program = *build.program;
    }
    return [=] {
        const int code = run_program(program, command, settings).exit_code;
        return fmt::format("The program ended with {}.", exit_text(code));
    };
}

DebugTarget exercise_target(Suite suite, const std::filesystem::path& file,
                            std::optional<std::uint64_t> order, bool is_checked) {
    Sources sources = gather_sources(file, suite.problem_header);
    sources.flags = suite.options.compiler_flags;
    Case one = suite.cases().back();
    if (suite.cases().size() > 1) {
        const Judgement judgement = judge_sources(suite, sources, suite.emulator);
        const auto failure = std::ranges::find_if(
            judgement.cases, [](const CaseResult& result) { return is_failure(result.status); });
        if (failure != judgement.cases.end()) {
            one = *std::ranges::find(suite.cases(), failure->id, &Case::id);
            order =
                order.value_or(judgement.orders.contains(one.id) ? judgement.orders.at(one.id) : 0);
        }
    }
    sources.flags.emplace_back("-G");
    const Build build = compile(sources, suite.emulator.capabilities, std::nullopt);
    if (!build.module) {
        throw UsageError(std::string(trim(build.messages)));
    }
    fmt::print(stderr, "{}Debugging {}, with seed {}.\n", build.messages, one.id, one.seed);
    one.timeout = std::chrono::days(365);
    const CaseSettings settings{.order = order.value_or(0), .unchecked = !is_checked};
    return
        [suite = std::make_shared<Suite>(std::move(suite)), one, settings, module = *build.module] {
            const TemporaryFolder artifacts = scratch_folder();
            CaseSettings own = settings;
            own.out = artifacts.path();
            const CaseOutcome outcome =
                SolutionWorker(suite->emulator, suite->work.catalog, module, {}).run(one, own);
            // The debugger has shown the emulator's findings already.
            return !is_failure(outcome.result.status) ? "The answers are right."
                   : outcome.has_device_fault         ? "The case has failed."
                                                      : errors_text(outcome.result);
        };
}

} // namespace gpulab::host
