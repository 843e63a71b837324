#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/files.h"
#include "common/names.h"
#include "mark/gradescope/gradescope.h"
#include "report/text_table.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// A fault of the machine gives no results, so that Gradescope shows an error and not a 0.
void write_results(Assignment& assignment, const CommandLine& line, const std::string& folder,
                   const std::string& out) {
    StudentResult student = judge_one_student(assignment, folder);
    if (const auto metadata = line.value("metadata"); metadata && assignment.deadline.per_day > 0) {
        apply_gradescope_deadline(*metadata, assignment, student);
    }
    create_folder(std::filesystem::absolute(out).parent_path());
    write_atomically(out, gradescope_results(assignment, student));
}

void write_zip(const Assignment& assignment, const std::string& file, const std::string& out) {
    const Autograder autograder = pack_autograder(file, assignment);
    write_atomically(out, autograder.zip);
    for (const std::string& remark : assignment.remarks) {
        fmt::print("Note: {}.\n", one_line(remark));
    }
    fmt::print("Wrote {}. In Gradescope, set the autograder's points to {}.\n", out,
               points_text(assignment.tested_points()));
    if (!autograder.too_new.empty()) {
        fmt::print(
            stderr,
            "gpulab: it will not run on Ubuntu 22.04, Gradescope's usual image, because of {}. "
            "Write it with the gpulab of the wheel, or choose an image as new as this system.\n",
            join_words(autograder.too_new, "and"));
    }
}

ExitCode make_autograder(const CommandLine& line) {
    const auto out = line.value("out");
    if (line.operands.size() != 1 || !out) {
        throw UsageError("autograder takes an assignment file and a place for the zip: "
                         "gpulab autograder ASSIGNMENT.yaml --out FILE.zip");
    }
    if (line.has("no-sandbox") && !line.has("submission")) {
        throw UsageError("--no-sandbox needs a --submission; the zip always uses the sandbox");
    }
    if (std::error_code absent; std::filesystem::equivalent(line.operands[0], *out, absent)) {
        throw UsageError("--out would replace the assignment file");
    }
    Assignment assignment = load_assignment(
        line.operands[0], {.plugin_paths = line.values("plugin-path"), .device = "emulator"},
        HiddenCases::included, gradescope_memory);
    if (const auto folder = line.value("submission")) {
        if (!line.has("no-sandbox")) {
            use_sandbox(assignment,
                        std::vector<std::filesystem::path>{line.operands[0], *folder, *out});
        }
        write_results(assignment, line, *folder, *out);
    } else {
        write_zip(assignment, line.operands[0], *out);
    }
    return ExitCode::passed;
}

} // namespace

Command autograder_command() {
    return {"autograder",
            "ASSIGNMENT.yaml",
            "Write an autograder for Gradescope",
            {{"out", "FILE.zip", "the file to write"},
             {"submission", "DIR",
              "mark this folder as the autograder does, and write its JSON to --out"},
             {"metadata", "FILE.json", "Gradescope's record of who handed it in, and when"},
             {"no-sandbox", "", "run the submission's code with all your rights"},
             plugin_path_option()},
            make_autograder};
}

} // namespace gpulab::host
