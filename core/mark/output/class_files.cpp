#include "mark/output/class_files.h"

#include "common/text.h"
#include "report/reports.h"
#include "report/text_table.h"

#include <fmt/format.h>

namespace gpulab::host {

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
    std::string csv = csv_line({row.begin(), row.end()});
    for (const StudentResult& student : students) {
        const auto grade = student.grade();
        row = {student.submission.student,
               student.submission.id,
               grade ? points_text(*grade) : "",
               points_text(assignment.possible_points()),
               student.submission.is_late ? "yes" : "no",
               one_line(student.problem)};
        for (const ExerciseResult& result : student.exercises) {
            row.insert(row.end(), {student.tested_grade() || result.mark
                                       ? points_text(earned_points(result.points))
                                       : "",
                                   verdict_text(result), result.chosen.file});
        }
        csv += csv_line({row.begin(), row.end()});
    }
    return csv;
}

std::string feedback_zip(const Assignment& assignment, std::span<const StudentResult> students,
                         std::span<const ZipEntry> others) {
    std::vector<ZipEntry> entries;
    std::map<std::string, int> uses; // two names that are not UTF-8 may be cleaned into one
    for (const StudentResult& student : students) {
        if (const std::string path = clean_text(student.submission.feedback_path); !path.empty()) {
            const int use = ++uses[path];
            StudentResult reader = student;
            // Another member of its group may have a grade by hand.
            for (const StudentResult& other : students) {
                if (student.submission.is_of_group && !other.cell_by_hand.empty() &&
                    other.submission.files_sum == student.submission.files_sum) {
                    reader.cell_by_hand = other.cell_by_hand;
                }
            }
            entries.push_back({use == 1 ? path : fmt::format("{}.{}.txt", path, use),
                               student_feedback(assignment, reader)});
        }
    }
    std::ranges::copy_if(others, std::back_inserter(entries),
                         [&](const ZipEntry& entry) { return !uses.contains(entry.path); });
    return zip_bytes(entries);
}

std::string class_view(const Assignment& assignment, std::span<const StudentResult> students) {
    std::vector<Row> without_grade;
    std::vector<Row> graded;
    double sum = 0;
    for (const StudentResult& student : students) {
        const Cell name{one_line(student.submission.student)};
        const Cell late{student.submission.is_late ? "late" : ""};
        if (const auto grade = student.grade()) {
            sum += *grade;
            Row& row = graded.emplace_back(Row{name, {points_text(*grade)}, late});
            for (const ExerciseResult& result : student.exercises) {
                const bool passed = result.mark && result.mark->verdict == Grade::passed;
                row.push_back({verdict_text(result), passed ? Style::green : Style::red});
            }
        } else {
            without_grade.push_back(
                {name, late, {shorten(one_line(student.problem), 200), Style::yellow}});
        }
    }
    std::vector<Column> columns{{"student"}, {"grade", true}, {}};
    for (const AssignedExercise& exercise : assignment.exercises) {
        columns.push_back({exercise.suite.name});
    }
    std::string text;
    if (!without_grade.empty()) {
        text += "These have no grade:\n" + text_table({{}, {}, {}}, without_grade) + '\n';
    }
    if (!graded.empty()) {
        text += text_table(columns, graded, "") + '\n';
    }
    text += fmt::format("{}, seed {}: {} with a grade, {} without", one_line(assignment.title),
                        assignment.seed, graded.size(), without_grade.size());
    return text + (graded.empty()
                       ? ".\n"
                       : fmt::format(". The mean is {} of {}.\n",
                                     points_text(sum / static_cast<double>(graded.size())),
                                     points_text(assignment.possible_points())));
}

} // namespace gpulab::host
