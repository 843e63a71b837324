#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/files.h"
#include "mark/gradebook/resume.h"
#include "mark/output/class_files.h"
#include "mark/text/spelling.h"
#include "process/interrupt.h"
#include "report/text_table.h"
#include "run/run.h"

#include <cores.h>
#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

RunOptions read_mark_options(const CommandLine& line) {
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
    RunOptions options = read_run_options(line);
    options.sessions.clear();
    options.jobs = line.has("jobs") ? options.jobs : usable_cores();
    return options;
}

// Without a journal, such files are not from an earlier run of this marking.
void refuse_to_replace_files(const fs::path& out) {
    for (const char* name : {"marks.csv", "gradebook.csv", "feedback.zip", "class.html"}) {
        if (fs::exists(out / name) && !fs::exists(journal_path(out))) {
            throw UsageError(
                fmt::format("{} already holds a {}; choose another --out", out.string(), name));
        }
    }
}

// Without a --gradebook, the earlier marking's sheet is filled again, in the same way.
void choose_sheet(const CommandLine& line, const fs::path& out, EarlierMarking& marking) {
    std::error_code absent;
    const auto given = line.value("gradebook");
    if (given && !fs::equivalent(*given, out / "gradebook.csv", absent)) {
        marking.sheet = *given;
    } else if (given && !marking.sheet) {
        throw UsageError("the filled sheet would replace the --gradebook; move that out of --out");
    }
    for (const char* option :
         {"id-column", "grade-column", "comments-column", "groups", "scale", "no-scale"}) {
        if (line.has(option) && !marking.sheet) {
            throw UsageError(fmt::format("--{} needs a --gradebook", option));
        }
    }
    auto& [columns, scales] = marking.sheet_options;
    columns = {line.value("id-column").value_or(columns.id),
               line.value("grade-column").value_or(columns.grade),
               line.value("comments-column").value_or(columns.comments)};
    scales = line.has("scale") || (scales && !line.has("no-scale"));
}

// Also notes in the assignment what the instructor should know of the sheet.
void match_with_gradebook(const Gradebook& gradebook, std::vector<Submission> earlier,
                          Download& download, Assignment& assignment) {
    share_among_groups(gradebook.roster(), download);
    find_in_roster(gradebook.roster(), download.site, download.submissions);
    find_in_roster(gradebook.roster(), download.site, earlier);
    add_earlier_students(download.submissions, std::move(earlier));
    if (!complete_class(gradebook.roster(), download)) {
        gradebook.refuse_as_other_class(download.submissions.front());
    }
    for (const Submission& submission : download.submissions) {
        if (submission.listed_id.empty() && submission.problem.empty()) {
            assignment.remarks.push_back(fmt::format(
                "the gradebook has no row for {} ({}), whose grade is only in marks.csv",
                readable(submission.student), readable(submission.id)));
        }
    }
    if (std::ranges::any_of(download.submissions, &Submission::may_be_in_group)) {
        assignment.remarks.emplace_back(
            download.site == Site::canvas
                ? "these are groups' files. Canvas gives an imported grade to the whole group, and "
                  "--groups fills in each member here"
                : "these are groups' files; export the gradebook with the students' groups, so "
                  "that each member gets the grade");
    }
}

void choose_scale(const CommandLine& line, const Gradebook& gradebook, bool scales,
                  Assignment& assignment) {
    const double ours = assignment.possible_points();
    const auto theirs = scales && ours > 0 ? gradebook.possible_points() : std::nullopt;
    if (line.has("scale") && !theirs) {
        throw UsageError("--scale needs points in the assignment, and a gradebook "
                         "with 'Points Possible' or 'Maximum Grade'");
    }
    if (!theirs) {
        assignment.remarks.push_back(fmt::format("the grades in the gradebook are out of {}{}",
                                                 points_text(ours),
                                                 scales ? ", as it gives no maximum" : ""));
    } else if (points_text(*theirs) != points_text(ours)) {
        assignment.scaled_to = theirs;
        assignment.remarks.push_back(
            fmt::format("the points are out of {}, and are scaled to the gradebook's {}",
                        points_text(ours), points_text(*theirs)));
    }
}

void note_outdated_marks(std::span<const StudentResult> students, Assignment& assignment) {
    const auto count = std::ranges::count_if(students, [](const StudentResult& student) {
        return std::ranges::any_of(student.exercises, &ExerciseResult::is_outdated);
    });
    if (count > 0) {
        assignment.remarks.push_back(fmt::format(
            "{} of the students keep marks from before the assignment or gpulab changed; to judge "
            "them again, resume with the download that has their files",
            count));
    }
}

// A student whom the instructor has graded needs nothing more.
ExitCode exit_code_of_class(std::span<const StudentResult> students) {
    using State = StudentResult::State;
    const auto needs_a_person = [](const StudentResult& student) {
        return student.state == State::needs_a_person && !student.grade_by_hand &&
               student.cell_by_hand.empty();
    };
    return students.front().state == State::machine_fault  ? ExitCode::no_verdict
           : std::ranges::any_of(students, needs_a_person) ? ExitCode::failed
                                                           : ExitCode::passed;
}

// Reads the download and the sheet, and gives the whole class.
std::vector<Submission> read_class(const CommandLine& line, const fs::path& out,
                                   Assignment& assignment, EarlierMarking& marking,
                                   std::optional<Gradebook>& gradebook) {
    Download download = read_download(
        line.operands[1], assignment.file_names(), assignment.due, out.empty() ? "results" : out,
        {assignment.title, marking.sheet ? canvas_class_list(*marking.sheet) : ClassList()});
    fmt::print(stderr, "Reading {} by {}.\n", one_line(line.operands[1]),
               site_names.at(static_cast<std::size_t>(download.site)));
    // Late work may come by mail, and be put into plain folders.
    marking.site = download.site == Site::plain ? marking.site : download.site;
    if (!marking.sheet) {
        add_earlier_students(download.submissions, marking.students);
        if (download.site == Site::moodle) {
            assignment.remarks.emplace_back(
                "Moodle's download holds drafts too, which only its worksheet, as --gradebook, "
                "tells from submitted work");
        }
        return std::move(download.submissions);
    }
    const auto& [columns, scales] = marking.sheet_options;
    gradebook.emplace(*marking.sheet, assignment.title, marking.site, columns);
    if (const auto groups = line.value("groups")) {
        gradebook->add_groups(*groups);
    }
    if (marking.cells.is_resumed && fs::exists(out / "gradebook.csv")) {
        marking.cells.in_out =
            Gradebook(out / "gradebook.csv", assignment.title, marking.site, columns).entries();
    }
    match_with_gradebook(*gradebook, marking.students, download, assignment);
    choose_scale(line, *gradebook, scales, assignment);
    return std::move(download.submissions);
}

ExitCode mark_class(const CommandLine& line) {
    const RunOptions options = read_mark_options(line);
    Assignment assignment = load_assignment(line.operands[0], options, HiddenCases::included);
    fs::path out = options.out;
    EarlierMarking marking = options.resume ? read_earlier_marking(out) : EarlierMarking();
    choose_sheet(line, out, marking);
    std::optional<Gradebook> gradebook;
    std::vector<Submission> submissions = read_class(line, out, assignment, marking, gradebook);
    out = out.empty() ? new_results_folder() : out;
    refuse_to_replace_files(out);
    for (AssignedExercise& exercise : assignment.exercises) {
        exercise.suite.options.out = out;
    }
    if (const std::string& remark = assignment.exercises.front().suite.choice.remark;
        !remark.empty()) {
        fmt::print(stderr, "{}\n\n", remark);
    }
    create_folder(out);
    if (!line.has("no-sandbox")) {
        use_sandbox(assignment, std::vector<fs::path>{line.operands[0], line.operands[1], out,
                                                      line.value("gradebook").value_or("")});
    }

    catch_interrupts();
    auto students = mark_students(assignment, std::move(submissions));
    note_outdated_marks(students, assignment);
    keep_grades_by_hand(marking.grades_by_hand, assignment, students);
    const GradebookEntries entries =
        gradebook ? choose_entries(*gradebook, assignment, students, marking.cells)
                  : GradebookEntries();
    // The files come first, so that trouble with stdout cannot lose them.
    keep_exported_sheet(out, marking);
    write_atomically(out / "marks.csv", marks_csv(assignment, students));
    if (gradebook) {
        write_atomically(out / "gradebook.csv", gradebook->with_entries(entries));
    }
    write_atomically(out / "feedback.zip",
                     feedback_zip(assignment, students, marking.other_feedback));
    save_for_resuming(out, marking, assignment, students);
    write_atomically(out / "class.html", class_html(assignment, students));
    fmt::print("{}", class_view(assignment, students));
    for (const std::string& remark : assignment.remarks) {
        fmt::print("Note: {}.\n", one_line(remark));
    }
    fmt::print("Wrote marks.csv, {}feedback.zip and class.html into {}.\n",
               gradebook ? "gradebook.csv, " : "", out.string());
    if (is_interrupted()) {
        fmt::print("Interrupted. To finish, repeat with --resume --out {}\n", out.string());
    }
    return exit_code_of_class(students);
}

} // namespace

Command mark_command() {
    return {"mark",
            "ASSIGNMENT.yaml DOWNLOAD",
            "Mark a class from the course site's download, and fill in its gradebook",
            {{"out", "DIR", "where the marks go (default: a new folder under results/)"},
             {"gradebook", "SHEET.csv", "the site's sheet, of which a filled copy is written"},
             {"id-column", "TITLE", "the sheet's column of students' ids"},
             {"grade-column", "TITLE", "the sheet's column for the grades"},
             {"comments-column", "TITLE", "the sheet's column for a short comment"},
             {"groups", "GROUPS.csv", "Canvas's list of the groups' members"},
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
            mark_class};
}

} // namespace gpulab::host
