#include "mark/mark_class.h"

#include "check/handout.h"
#include "common/files.h"
#include "common/names.h"
#include "mark/grades/by_hand.h"
#include "mark/grades/lateness.h"
#include "mark/output/class_files.h"
#include "mark/output/student_feedback.h"
#include "mark/resume/earlier_marking.h"
#include "mark/text/spelling.h"
#include "process/interrupt.h"
#include "report/text_table.h"
#include "run/run.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// Without a journal, such files are not from an earlier run of this marking.
void refuse_to_replace_files(const fs::path& out) {
    for (const char* name : {"marks.csv", "gradebook.csv", "feedback.zip", "class.html",
                             "changes.csv", "copies.csv"}) {
        if (fs::exists(out / name) && !fs::exists(journal_path(out))) {
            throw UsageError(
                fmt::format("{} already holds a {}; choose another --out", out.string(), name));
        }
    }
}

// Without a --gradebook, the earlier marking's sheet is filled again, in the same way.
void choose_sheet(const ClassOptions& options, EarlierMarking& marking) {
    std::error_code absent;
    const auto& given = options.gradebook;
    if (given && !fs::equivalent(*given, options.run.out / "gradebook.csv", absent)) {
        marking.sheet = *given;
    } else if (given && !marking.sheet) {
        throw UsageError("the filled sheet would replace the --gradebook; move that out of --out");
    }
    const auto& [id, grade, comments] = options.columns;
    if (!marking.sheet && (!(id + grade + comments).empty() || options.groups || options.scales)) {
        throw UsageError(
            "--groups, --scale, --no-scale and the options for columns need a --gradebook");
    }
    auto& [columns, scales] = marking.sheet_options;
    columns = {id.empty() ? columns.id : id, grade.empty() ? columns.grade : grade,
               comments.empty() ? columns.comments : comments};
    scales = options.scales.value_or(scales);
}

// Also notes in the assignment what the instructor should know of the sheet.
void match_with_gradebook(const Gradebook& gradebook, std::vector<Submission> earlier,
                          Download& download, Assignment& assignment) {
    share_among_groups(gradebook.roster(), download);
    find_in_roster(gradebook.roster(), *download.site, download.submissions);
    find_in_roster(gradebook.roster(), *download.site, earlier);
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
        assignment.remarks.push_back(
            fmt::format("these are groups' files; {}", download.site->group_advice));
    }
}

void choose_scale(const ClassOptions& options, const Gradebook& gradebook, bool scales,
                  Assignment& assignment) {
    const double ours = assignment.possible_points();
    const auto theirs = scales && ours > 0 ? gradebook.possible_points() : std::nullopt;
    if (options.scales == true && !theirs) {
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

Download read_class_download(const ClassOptions& options, const Assignment& assignment,
                             const EarlierMarking& marking) {
    Download download = read_download(
        options.download, assignment.file_names(),
        options.run.out.empty() ? "results" : options.run.out,
        {assignment.title, marking.sheet ? canvas_class_list(*marking.sheet) : ClassList()});
    fmt::print(stderr, "Reading {} by {}.\n", one_line(options.download.string()),
               download.site->names);
    const std::vector<std::string> times =
        read_arrival_times(options.handed_in.value_or(""), assignment.deadline.time_zone);
    if (options.handed_in && times.empty()) {
        throw UsageError(
            fmt::format("--handed-in must be a time such as '2026-10-03 14:30', not {}",
                        in_quotes(*options.handed_in)));
    }
    for (Submission& submission : download.submissions) {
        submission.stated_times = times;
    }
    return download;
}

// Adds to the download those who are only in the earlier marking, or only in the gradebook.
std::optional<Gradebook> complete_download(const ClassOptions& options, Assignment& assignment,
                                           EarlierMarking& marking, Download& download) {
    // Late work may come by mail, and be put into plain folders.
    marking.site = download.site == &plain_folders ? marking.site : download.site;
    if (!marking.sheet) {
        add_earlier_students(download.submissions, marking.students);
        if (download.site->sheet.is_worksheet) {
            assignment.remarks.emplace_back("this download holds drafts too, which only the site's "
                                            "worksheet, as --gradebook, tells from submitted work");
        }
        return std::nullopt;
    }
    const auto& [columns, scales] = marking.sheet_options;
    Gradebook gradebook(*marking.sheet, assignment.title, *marking.site, columns);
    if (options.groups) {
        gradebook.add_groups(*options.groups);
    }
    if (const fs::path filled = options.run.out / "gradebook.csv";
        marking.cells.is_resumed && fs::exists(filled)) {
        marking.cells.in_out =
            Gradebook(filled, assignment.title, *marking.site, columns).entries();
    }
    match_with_gradebook(gradebook, marking.students, download, assignment);
    choose_scale(options, gradebook, scales, assignment);
    return gradebook;
}

std::vector<StudentResult> students_of(Download download) {
    std::vector<StudentResult> students;
    for (Submission& submission : download.submissions) {
        for (std::string* text : {&submission.id, &submission.student, &submission.feedback_path}) {
            *text = readable(*text);
        }
        students.push_back({std::move(submission)});
    }
    std::ranges::stable_sort(students, {},
                             [](auto& student) { return lower_case(student.submission.student); });
    return students;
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

void write_class_files(const fs::path& out, const Assignment& assignment,
                       std::span<const StudentResult> students, const EarlierMarking& marking) {
    write_atomically(out / "marks.csv", marks_csv(assignment, students));
    write_atomically(out / "feedback.zip",
                     feedback_zip(assignment, students, marking.other_feedback));
    write_atomically(out / "changes.csv", changes_csv(marking.regrades));
    save_for_resuming(out, marking, assignment, students);
    create_folder(out / "students");
    for (const StudentResult& student : students) {
        if (has_page(student)) {
            write_atomically(out / page_path(student), student_html(assignment, student));
        }
    }
}

// They change no grade, so a marking is whole without them.
std::vector<LikelyCopy> list_copies(const fs::path& out, Assignment& assignment,
                                    std::span<const StudentResult> students) try {
    std::vector<LikelyCopy> copies = find_copies(assignment, students);
    write_atomically(out / "copies.csv", copies_csv(copies));
    if (!copies.empty()) {
        assignment.remarks.push_back(fmt::format("copies.csv lists {} pair{} of likely copies",
                                                 copies.size(), copies.size() == 1 ? "" : "s"));
    }
    return copies;
} catch (const MachineError& error) {
    assignment.remarks.push_back(fmt::format("copies.csv is not up to date: {}", error.what()));
    return {};
} catch (const Interrupted&) {
    return {};
}

// A student whom the instructor has graded needs nothing more.
ExitCode exit_code_of_class(std::span<const StudentResult> students) {
    using State = StudentResult::State;
    const auto needs_a_person = [](const StudentResult& student) {
        return (student.state == State::needs_a_person ||
                student.state == State::awaits_instructor) &&
               !student.has_set_grade();
    };
    return students.front().state == State::machine_fault  ? ExitCode::no_verdict
           : std::ranges::any_of(students, needs_a_person) ? ExitCode::failed
                                                           : ExitCode::passed;
}

} // namespace

ExitCode mark_class(const ClassOptions& options) {
    // All that can be refused is read before anything is judged or written.
    Assignment assignment = load_assignment(options.assignment, options.run, HiddenCases::included);
    EarlierMarking marking =
        options.run.resume ? read_earlier_marking(options.run.out) : EarlierMarking();
    choose_sheet(options, marking);
    Download download = read_class_download(options, assignment, marking);
    const std::optional<Gradebook> gradebook =
        complete_download(options, assignment, marking, download);
    std::vector<StudentResult> students = students_of(std::move(download));
    give_extensions(assignment, students, gradebook.has_value());
    const fs::path out = options.run.out.empty() ? new_results_folder() : options.run.out;
    refuse_to_replace_files(out);
    marking.by_hand_sheet =
        options.by_hand ? fs::absolute(*options.by_hand).string() : marking.by_hand_sheet;
    const fs::path by_hand =
        marking.by_hand_sheet.empty() ? out / "by_hand.csv" : fs::path(marking.by_hand_sheet);
    if (!marking.by_hand_sheet.empty() || fs::exists(by_hand)) {
        read_by_hand(by_hand, assignment, students);
    }

    for (AssignedExercise& exercise : assignment.exercises) {
        exercise.suite.options.out = out;
        if (auto& rules = exercise.suite.class_rules) {
            rules->precompiles = students.size() > 2;
        }
    }
    if (const std::string& remark = assignment.exercises.front().suite.choice.remark;
        !remark.empty()) {
        fmt::print(stderr, "{}\n\n", remark);
    }
    create_folder(out);
    if (options.uses_sandbox) {
        use_sandbox(assignment, std::vector<fs::path>{options.assignment, options.download, out,
                                                      by_hand, options.gradebook.value_or("")});
    }
    catch_interrupts();
    judge_students(assignment, students);

    note_outdated_marks(students, assignment);
    apply_deadline(assignment, students, by_hand, *marking.site);
    await_points_by_hand(by_hand, assignment, students);
    keep_typed_grades(marking.typed_grades, assignment, students);
    write_unless_present(by_hand, blank_by_hand_sheet(assignment, students));
    std::ranges::stable_sort(students, {}, &StudentResult::state);
    const GradebookEntries entries =
        gradebook ? choose_entries(*gradebook, assignment, students, marking.cells)
                  : GradebookEntries();
    const std::vector<Regrade> regrades = find_regrades(assignment, students, marking.grades);
    marking.regrades.insert(marking.regrades.end(), regrades.begin(), regrades.end());

    // The files come first, so that trouble with stdout cannot lose them.
    keep_exported_sheet(out, marking);
    if (gradebook) {
        write_atomically(out / "gradebook.csv", gradebook->with_entries(entries));
    }
    write_class_files(out, assignment, students, marking);
    const std::vector<LikelyCopy> copies = list_copies(out, assignment, students);
    write_atomically(out / "class.html", class_html(assignment, students, regrades, copies));

    fmt::print("{}", class_view(assignment, students, regrades));
    for (const std::string& remark : assignment.remarks) {
        fmt::print("Note: {}.\n", one_line(remark));
    }
    fmt::print("Wrote class.html, marks.csv{} and feedback.zip into {}.\n",
               gradebook ? ", gradebook.csv" : "", out.string());
    if (is_interrupted()) {
        fmt::print("Interrupted. To finish, repeat with --resume --out {}\n", out.string());
    }
    return exit_code_of_class(students);
}

} // namespace gpulab::host
