#include "cli/commands.h"
#include "cli/run_options.h"
#include "mark/mark_class.h"

#include <cores.h>

namespace gpulab::host {

namespace {

ExitCode mark_download(const CommandLine& line) {
    if (line.operands.size() != 2) {
        throw UsageError("mark takes an assignment file and a zip or a folder: "
                         "gpulab mark ASSIGNMENT.yaml DOWNLOAD --out DIR");
    }
    if (line.has("require-sandbox") && line.has("no-sandbox")) {
        throw UsageError("give only one of --require-sandbox and --no-sandbox");
    }
    if (line.has("scale") && line.has("no-scale")) {
        throw UsageError("give only one of --scale and --no-scale");
    }
    RunOptions run = read_run_options(line);
    run.sessions.clear();
    run.jobs = line.has("jobs") ? run.jobs : usable_cores();
    const bool names_scale = line.has("scale") || line.has("no-scale");
    return mark_class(
        {.assignment = line.operands[0],
         .download = line.operands[1],
         .run = std::move(run),
         .uses_sandbox = !line.has("no-sandbox"),
         .gradebook = line.value("gradebook"),
         .columns = {line.value("id-column").value_or(""), line.value("grade-column").value_or(""),
                     line.value("comments-column").value_or("")},
         .scales = names_scale ? std::optional(line.has("scale")) : std::nullopt,
         .groups = line.value("groups"),
         .by_hand = line.value("by-hand"),
         .handed_in = line.value("handed-in")});
}

} // namespace

Command mark_command() {
    return {
        "mark",
        "ASSIGNMENT.yaml DOWNLOAD",
        "Mark a class from the course site's download, and fill in its gradebook",
        {{"out", "DIR", "where the marks go (default: a new folder under results/)"},
         {"gradebook", "SHEET.csv", "the site's sheet, of which a filled copy is written"},
         {"id-column", "TITLE", "the sheet's column of students' ids"},
         {"grade-column", "TITLE", "the sheet's column for the grades"},
         {"comments-column", "TITLE", "the sheet's column for a short comment"},
         {"groups", "GROUPS.csv", "Canvas's list of the groups' members"},
         {"by-hand", "SHEET.csv", "your own points and comments (default: by_hand.csv in --out)"},
         {"handed-in", "TIME", "when this download's work came in, where the site does not say"},
         {"scale", "", "convert the grades to the sheet's own maximum (the default)"},
         {"no-scale", "", "write the points into the sheet as they are"},
         {"device", "DEVICE", "auto (the default), emulator, cuda, cuda:N or all"},
         {"seed", "N", "the seed of generated inputs (default: a fresh one)"},
         {"timeout", "DURATION", "the time limit for one run of solve, in place of the file's"},
         {"jobs", "N", "judge this many files side by side (default: one for each core)"},
         {"resume", "", "add new and changed files to the marks in --out"},
         {"require-sandbox", "", "exit with 3 if there is no sandbox (the default)"},
         {"no-sandbox", "", "run students' code with all your rights"},
         plugin_path_option()},
        mark_download};
}

} // namespace gpulab::host
