#include "mark/output/class_files.h"

#include "common/text.h"
#include "mark/output/student_feedback.h"
#include "report/reports.h"
#include "report/text_table.h"

#include <fmt/ranges.h>

namespace gpulab::host {

namespace {

std::string number_cell(std::optional<double> points) {
    return points ? points_text(*points) : "";
}

// The last columns of marks.csv, by title. An assignment has those that it makes use of.
Named<Scalar> other_cells(const Assignment& assignment, const StudentResult& student,
                          bool has_corrections) {
    Named<Scalar> cells;
    for (const auto& [name, possible] : assignment.by_hand) {
        const auto given = student.by_hand.points.find(name);
        cells.emplace_back(name + " points",
                           given == student.by_hand.points.end() ? "" : points_text(given->second));
    }
    if (const Lateness& late = student.lateness; assignment.deadline.per_day > 0) {
        cells.insert(cells.end(), {{"handed_in", late.handed_in},
                                   {"days_late", late.days ? std::to_string(*late.days) : ""},
                                   {"late_penalty", late.days ? points_text(late.penalty) : ""}});
    }
    if (has_corrections) {
        cells.emplace_back("correction", in_hundredths(student.by_hand.correction));
    }
    return cells;
}

// The files of those groups whose members have not all got the same.
std::set<std::string> unequal_groups(std::span<const StudentResult> students) {
    std::map<std::string, const StudentResult*> firsts;
    std::set<std::string> unequal;
    for (const StudentResult& student : students) {
        if (!student.submission.is_of_group) {
            continue;
        }
        const StudentResult& first =
            *firsts.emplace(student.submission.group, &student).first->second;
        const bool is_listed = !student.submission.group.empty();
        if (student.has_set_grade() ||
            (is_listed && (student.by_hand != first.by_hand ||
                           student.lateness.penalty != first.lateness.penalty))) {
            unequal.insert(student.submission.files_sum);
        }
    }
    return unequal;
}

} // namespace

std::string verdict_text(const ExerciseResult& result) {
    return std::string(result.mark             ? to_text(result.mark->verdict)
                       : result.points.empty() ? ""
                                               : "missing");
}

std::string marks_csv(const Assignment& assignment, std::span<const StudentResult> students) {
    std::vector<std::string> row{"student", "id", "grade", "out_of", "late", "problem"};
    for (const AssignedExercise& exercise : assignment.exercises) {
        for (const char* column : {" points", " verdict", " file"}) {
            row.push_back(exercise.suite.name + column);
        }
    }
    const bool has_corrections = std::ranges::any_of(
        students, [](auto& student) { return student.by_hand.correction != 0; });
    std::ranges::copy(keys_of(other_cells(assignment, {}, has_corrections)),
                      std::back_inserter(row));
    std::string csv = csv_line({row.begin(), row.end()});
    for (const StudentResult& student : students) {
        row = {student.submission.student,
               student.submission.id,
               number_cell(student.grade()),
               points_text(assignment.possible_points()),
               student.lateness.is_late ? "yes" : "no",
               one_line(student.problem)};
        for (const ExerciseResult& result : student.exercises) {
            row.insert(row.end(), {student.tested_grade() || result.mark
                                       ? points_text(earned_points(result.points))
                                       : "",
                                   verdict_text(result), result.chosen.file});
        }
        std::vector<Scalar> cells(row.begin(), row.end());
        for (const auto& [title, cell] : other_cells(assignment, student, has_corrections)) {
            cells.push_back(cell);
        }
        csv += csv_line(cells);
    }
    return csv;
}

std::string changes_csv(std::span<const Regrade> regrades) {
    std::string csv = "when,student,id,before,after,causes,why\n";
    for (const Regrade& one : regrades) {
        csv += csv_line({one.when, one.student, one.id, number_cell(one.before),
                         number_cell(one.after), fmt::format("{}", fmt::join(one.causes, " ")),
                         one_line(one.why)});
    }
    return csv;
}

std::string copies_csv(std::span<const LikelyCopy> copies) {
    std::string csv = "first,second,similarity\n";
    for (const LikelyCopy& copy : copies) {
        csv += csv_line({copy.first->submission.id, copy.second->submission.id,
                         fmt::format("{:.2f}", copy.similarity)});
    }
    return csv;
}

std::string feedback_zip(const Assignment& assignment, std::span<const StudentResult> students,
                         std::span<const ZipEntry> others) {
    const std::set<std::string> unequal = unequal_groups(students);
    std::vector<ZipEntry> entries;
    std::map<std::string, int> uses; // two names that are not UTF-8 may be cleaned into one
    for (const StudentResult& student : students) {
        if (const std::string path = clean_text(student.submission.feedback_path); !path.empty()) {
            const int use = ++uses[path];
            const bool only_tests =
                student.submission.is_of_group && unequal.contains(student.submission.files_sum);
            entries.push_back({use == 1 ? path : fmt::format("{}.{}.txt", path, use),
                               student_feedback(assignment, student, only_tests)});
        }
    }
    std::ranges::copy_if(others, std::back_inserter(entries),
                         [&](const ZipEntry& entry) { return !uses.contains(entry.path); });
    return zip_bytes(entries);
}

std::string class_view(const Assignment& assignment, std::span<const StudentResult> students,
                       std::span<const Regrade> regrades) {
    std::vector<Row> unmarked;
    std::vector<Row> marked;
    std::size_t graded = 0;
    double sum = 0;
    for (const StudentResult& student : students) {
        const Cell name{one_line(student.submission.student)};
        const Cell late{student.lateness.penalty > 0
                            ? "late -" + points_text(student.lateness.penalty)
                        : student.lateness.is_late ? "late"
                                                   : ""};
        const Cell problem{student.grade() ? "" : shorten(one_line(student.problem), 200),
                           Style::yellow};
        graded += student.grade() ? 1 : 0;
        sum += student.grade().value_or(0);
        if (!student.grade() && !student.tested_grade()) {
            unmarked.push_back({name, late, problem});
            continue;
        }
        Row& row = marked.emplace_back(Row{name, {number_cell(student.grade())}, late});
        for (const ExerciseResult& result : student.exercises) {
            const bool passed = result.mark && result.mark->verdict == Grade::passed;
            row.push_back({verdict_text(result), passed ? Style::green : Style::red});
        }
        row.push_back(problem);
    }
    std::vector<Column> columns{{"student"}, {"grade", true}, {}};
    for (const AssignedExercise& exercise : assignment.exercises) {
        columns.push_back({exercise.suite.name});
    }
    columns.emplace_back();
    std::vector<Row> changed;
    for (const Regrade& one : regrades) {
        changed.push_back({{one_line(one.student)},
                           {one.before ? points_text(*one.before) : "none"},
                           {one.after ? points_text(*one.after) : "none"},
                           {shorten(one_line(one.why), 300)}});
    }
    std::string text;
    if (!unmarked.empty()) {
        text += "These have no grade:\n" + text_table({{}, {}, {}}, unmarked) + '\n';
    }
    if (!marked.empty()) {
        text += text_table(columns, marked, "") + '\n';
    }
    if (!changed.empty()) {
        text += "These grades changed:\n" +
                text_table({{"student"}, {"before", true}, {"now", true}, {"why"}}, changed) + '\n';
    }
    text += fmt::format("{}, seed {}: {} with a grade, {} without", one_line(assignment.title),
                        assignment.seed, graded, students.size() - graded);
    return text + (graded == 0 ? ".\n"
                               : fmt::format(". The mean is {} of {}.\n",
                                             points_text(sum / static_cast<double>(graded)),
                                             points_text(assignment.possible_points())));
}

} // namespace gpulab::host
