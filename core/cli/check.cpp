#include "check/judge.h"
#include "check/trial.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/files.h"
#include "common/names.h"
#include "mark/judging/jobs.h"
#include "mark/output/checked_files.h"
#include "mark/output/student_feedback.h"
#include "process/interrupt.h"
#include "run/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// Names every file that is not there, before any is judged.
std::vector<fs::path> read_files(const CommandLine& line) {
    std::vector<fs::path> files;
    std::set<fs::path> seen;
    std::string mistakes;
    for (const std::string& name : std::span(line.operands).subspan(1)) {
        std::error_code error;
        if (!fs::is_regular_file(name, error) || access(name.c_str(), R_OK) != 0) {
            const bool is_other_kind = !error && !fs::is_regular_file(name);
            mistakes += fmt::format("{}cannot read {}: {}", mistakes.empty() ? "" : "\n", name,
                                    is_other_kind ? "it is not a plain file" : errno_text());
        } else if (seen.insert(fs::path(name).lexically_normal()).second) {
            files.emplace_back(name);
        }
    }
    if (!mistakes.empty()) {
        throw UsageError(mistakes);
    }
    return files;
}

bool names_assignment(const CommandLine& line) {
    return !line.operands.empty() && (matches_pattern("*.yaml", line.operands[0]) ||
                                      matches_pattern("*.yml", line.operands[0]));
}

RunOptions read_check_options(const CommandLine& line) {
    RunOptions options = read_run_options(line);
    options.sessions.clear();
    if (const auto hidden = line.value("cases")) {
        if (line.has("set")) {
            throw UsageError("--set replaces the cases and --cases adds to them; give only one");
        }
        options.sessions.emplace_back(*hidden);
    }
    options.needs_variants =
        options.needs_variants && (line.has("cases") || names_assignment(line));
    // Files that share a GPU would spoil each other's times.
    options.timing = options.timing && options.jobs == 1;
    return options;
}

// What a student may see of the marking.
ExitCode check_assignment(const CommandLine& line) {
    if (line.operands.size() > 2) {
        throw UsageError("give an assignment one folder: gpulab check ASSIGNMENT.yaml FOLDER");
    }
    for (const char* option : {"set", "define", "cases", "no-timing", "out", "json", "resume"}) {
        if (line.has(option)) {
            throw UsageError(
                fmt::format("--{} is for one exercise: gpulab check LAB/EXERCISE FILE", option));
        }
    }
    Assignment assignment =
        load_assignment(line.operands[0], read_check_options(line), HiddenCases::left_out);
    const std::string folder = line.operands.size() > 1 ? line.operands[1] : ".";
    for (AssignedExercise& exercise : assignment.exercises) {
        if (auto& rules = exercise.suite.class_rules; rules && folder != ".") {
            rules->folder =
                fs::is_directory(folder) ? fs::path(folder) : fs::path(folder).parent_path();
        }
    }
    const StudentResult student = judge_one_student(assignment, folder);
    fmt::print("{}\n", student_feedback(assignment, student));
    for (const std::string& remark : assignment.remarks) {
        fmt::print("Note: {}.\n", remark);
    }
    fmt::print("The marking may add hidden cases.\n");
    const auto grade = student.grade();
    return grade && points_text(*grade) == points_text(assignment.possible_points())
               ? ExitCode::passed
               : ExitCode::failed;
}

ExitCode check(const CommandLine& line) {
    if (names_assignment(line)) {
        return check_assignment(line);
    }
    if (line.operands.size() < 2) {
        throw UsageError("check takes an exercise and a file: gpulab check LAB/EXERCISE FILE...; "
                         "'gpulab starter LAB' writes the files to start from");
    }
    const std::vector<fs::path> files = read_files(line);
    Suite suite = with_exercise(prepare_devices(read_check_options(line)), line.operands.front());
    if (!suite.choice.remark.empty()) {
        fmt::print(stderr, "{}\n\n", suite.choice.remark);
    }
    if (const auto unfair = line.has("cases") ? unfair_cases(suite) : std::vector<std::string>();
        !unfair.empty()) {
        throw UsageError(fmt::format("--cases: {}", fmt::join(unfair, "\n--cases: ")));
    }
    fs::path& out = suite.options.out;
    if (out.empty() && files.size() > 1) {
        out = new_results_folder();
    }

    catch_interrupts();
    const std::vector<Mark> marks = mark_files(suite, files);
    // The files come first, so that trouble with stdout cannot lose them.
    if (!out.empty()) {
        write_marks(out, suite, marks);
    }
    if (const auto file = line.value("json")) {
        write_atomically(*file, marks_to_json(suite, marks));
    }
    if (!marks.empty()) {
        const bool is_single = files.size() == 1 && marks.size() == 1;
        std::fputs((is_single ? marks.front().feedback : marks_view(suite, marks)).c_str(), stdout);
    }
    if (!out.empty()) {
        fmt::print("Wrote {}, with the feedback beside it.\n", (out / "results.csv").string());
    }
    const ExitCode code = exit_code_of(marks);
    if (is_interrupted()) {
        fmt::print("Interrupted.{}\n",
                   out.empty() ? "" : " To finish, repeat with --resume --out " + out.string());
        return code == ExitCode::failed ? code : ExitCode::no_verdict;
    }
    return code;
}

} // namespace

Command check_command() {
    return {"check",
            "LAB/EXERCISE FILE..., or ASSIGNMENT.yaml [FOLDER]",
            "Check your solution to an exercise, or to a whole assignment",
            {{"device", "DEVICE", "auto (the default), emulator, cuda, cuda:N or all"},
             {"seed", "N", "the seed of generated inputs (default: a fresh one)"},
             {"set", "PARAM=VALUE", "judge this case in place of the lab's edge cases", true},
             {"define", "NAME=VALUE", "define this macro for the compiler", true, 'D'},
             {"cases", "HIDDEN.yaml", "add the hidden cases of this session file"},
             {"timeout", "DURATION", "the time limit for one run of solve (default 60s)"},
             {"no-timing", "", "check the answers only"},
             {"out", "DIR", "where marks and feedback go (default, for several files: results/)"},
             {"json", "FILE", "also write each file's cases and findings as JSON"},
             {"jobs", "N", "judge this many files side by side, untimed"},
             {"resume", "", "judge only the files that --out lacks, or that have changed"},
             plugin_path_option()},
            check};
}

} // namespace gpulab::host
