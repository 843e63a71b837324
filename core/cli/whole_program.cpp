#include "cli/whole_program.h"

#include "common/files.h"
#include "common/json.h"
#include "common/names.h"
#include "model/json.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

std::string checks_of(const CommandLine& line) {
    const std::vector<std::string> modes{"all", "auto", "none"};
    std::string checks = line.value("checks").value_or("auto");
    if (std::ranges::find(modes, checks) == modes.end()) {
        throw UsageError(fmt::format("--checks is all, auto or none, not {}", in_quotes(checks)));
    }
    return checks;
}

} // namespace

// A command that is pasted from an nvcc line names an output, which is not needed here.
std::vector<std::string> compiler_words(const CommandLine& line, std::string_view command) {
    const auto words =
        std::span(line.operands).first(line.operands.size() - line.operands_after_dashes);
    std::vector<std::string> kept;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "-c" || words[i] == "-dc" || words[i] == "-E" || words[i] == "-shared" ||
            words[i] == "-lib") {
            throw UsageError(fmt::format(
                "a whole program is needed, and {} makes none; gpulab-emulator-cc takes it",
                words[i]));
        }
        if (words[i] == "-o") {
            ++i;
        } else if (words[i] != "-run" && words[i] != "--run") {
            kept.push_back(words[i]);
        }
    }
    if (kept.empty()) {
        throw UsageError(fmt::format(
            "{0} needs a CUDA file: gpulab {0} FILE.cu [FLAGS] [-- ARGUMENTS]", command));
    }
    return kept;
}

bool names_exercise(const CommandLine& line) {
    if (line.operands.size() == line.operands_after_dashes) {
        return false;
    }
    const fs::path first = line.operands.front();
    std::error_code absent;
    return !first.string().starts_with('-') && !first.has_extension() &&
           !is_regular_file(first, absent);
}

std::vector<std::string> take_definitions(CommandLine& line) {
    std::vector<std::string> others;
    for (auto word = line.operands.begin(); word != line.operands.end(); ++word) {
        if (!word->starts_with("-D")) {
            others.push_back(*word);
        } else {
            line.options.emplace_back("define", *word == "-D" && word + 1 != line.operands.end()
                                                    ? *++word
                                                    : word->substr(2));
        }
    }
    return others;
}

std::vector<Option> program_options() {
    return {
        {"checks", "all|auto|none", "auto, the default, checks only some blocks of a long program"},
        {"json", "FILE", "write what was found to this file too"}};
}

void refuse_to_overwrite_operands(const CommandLine& line) {
    for (const char* option : {"json", "html"}) {
        for (const std::string& word : line.operands) {
            if (std::error_code absent;
                fs::equivalent(word, line.value(option).value_or(""), absent)) {
                throw UsageError(fmt::format("--{} would overwrite {}", option, in_quotes(word)));
            }
        }
    }
}

void write_program_json(const CommandLine& line, const ProgramRun& run, bool has_run) {
    const std::optional<std::string> file = line.value("json");
    if (!file) {
        return;
    }
    Json launches = Json::array();
    for (const std::string& kernel : run.kernels) {
        launches.push_back({{"kernel", kernel}});
    }
    Json json{{"format", 1},
              {"exit_code", has_run ? Json(run.exit_code) : Json()},
              {"findings", run.findings},
              {"blocks", run.blocks},
              {"checked_blocks", run.checked_blocks},
              {"launches", launches}};
    if (run.profile) {
        json.update(Json(*run.profile));
    }
    write_atomically(*file, to_indented(json));
}

ProgramOutcome run_whole_program(const CommandLine& line, const std::optional<GpuFigures>& gpu) {
    const ProgramSettings settings{checks_of(line), gpu};
    const std::span operands(line.operands);
    const std::vector<std::string> words = compiler_words(line, gpu ? "profile" : "emulate");
    refuse_to_overwrite_operands(line);
    const ProgramBuild build = build_program(words, settings);
    fmt::print(stderr, "{}", build.messages);
    if (!build.program) {
        write_program_json(line, {.findings = {build_error(build.messages, build.is_unsupported)}},
                           false);
        return {ExitCode::failed};
    }

    std::vector<std::string> arguments{program_name(words)};
    std::ranges::copy(operands.last(line.operands_after_dashes), std::back_inserter(arguments));
    const ProgramRun run = run_program(*build.program, arguments, settings);
    if (run.exit_code != 0 && first_error(run.findings) == nullptr) {
        fmt::print(stderr, "gpulab: the program ended with {}\n", exit_text(run.exit_code));
    }
    if (std::ranges::find(run.findings, FindingKind("machine"), &Finding::kind) !=
        run.findings.end()) {
        return {ExitCode::no_verdict};
    }
    write_program_json(line, run, true);
    const bool has_passed = run.exit_code == 0 && first_error(run.findings) == nullptr;
    return {has_passed ? ExitCode::passed : ExitCode::failed, run};
}

} // namespace gpulab::host
