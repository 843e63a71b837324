#include "mark/output/student_feedback.h"

#include "check/feedback.h"
#include "common/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace gpulab::host {

namespace {

std::string part_line(const PointsPart& part) {
    return fmt::format("  {}: {}{}{}\n", part.name, points_text(part.earned),
                       part.is_adjustment ? "" : " of " + points_text(part.possible),
                       part.reason.empty() ? "" : " (" + part.reason + ")");
}

std::string tests_line(const Assignment& assignment, const StudentResult& student) {
    const auto tested = student.tested_grade();
    return tested ? fmt::format(". The tests gave {} of {} points", points_text(*tested),
                                points_text(assignment.tested_points()))
                  : "";
}

} // namespace

std::string grade_line(const Assignment& assignment, const StudentResult& student) {
    using State = StudentResult::State;
    const auto grade = student.grade();
    const double possible = assignment.possible_points();
    const std::string scaled = points_text(assignment.scaled(grade.value_or(0))) + " of " +
                               points_text(assignment.scaled(possible));
    if (student.has_set_grade()) {
        return "your instructor set your grade to " +
               (student.cell_by_hand.empty() ? scaled : student.cell_by_hand) +
               tests_line(assignment, student);
    }
    if (grade) {
        return fmt::format("{} of {} points{}", points_text(*grade), points_text(possible),
                           assignment.scaled_to ? ", which is " + scaled + " in the gradebook"
                                                : "");
    }
    // A machine fault's text is about the marker's machine, and may name a hidden case.
    return student.state == State::machine_fault
               ? "no grade yet, because the marking did not finish"
           : student.state == State::awaits_instructor
               ? "your instructor has yet to finish your grade" + tests_line(assignment, student)
               : "no grade yet: " + student.problem;
}

std::vector<PointsPart> other_parts(const Assignment& assignment, const StudentResult& student) {
    std::vector<PointsPart> parts;
    for (const auto& [name, possible] : assignment.by_hand) {
        if (const auto given = student.by_hand.points.find(name);
            given != student.by_hand.points.end()) {
            parts.push_back({name, given->second, possible, "", given->second == possible});
        }
    }
    if (const Lateness& late = student.lateness; late.penalty > 0) {
        parts.push_back({.name = "late",
                         .earned = -late.penalty,
                         .reason = fmt::format(
                             "{} day{} at {:g}% of the points a day; it came in at {} {}",
                             late.days.value_or(0), late.days == 1 ? "" : "s",
                             100 * assignment.deadline.per_day, late.handed_in,
                             assignment.deadline.time_zone.empty() ? "on the course site's clock"
                                                                   : assignment.deadline.time_zone),
                         .is_adjustment = true});
    }
    if (student.by_hand.correction != 0) {
        parts.push_back(
            {.name = "correction", .earned = student.by_hand.correction, .is_adjustment = true});
    }
    return parts;
}

// The stored verdict knows of no hidden case and no part of the points, so the parts replace it.
std::string exercise_feedback(const AssignedExercise& exercise, const ExerciseResult& result) {
    if (!result.mark) {
        return fmt::format("No file was handed in for it. It should be named {}.\n", exercise.file);
    }
    std::string text = result.mark->feedback;
    text.resize(std::min(text.size(), text.rfind("\n\n") + 1));
    for (const MarkedCase& one : result.mark->cases) {
        if (one.status != Status::passed && earns_its_share(one, exercise.points)) {
            const std::string title = title_of(one);
            const char* flaw = !one.breaks_limit            ? ", but not clean"
                               : first_flaw(one) == nullptr ? ", but over a limit"
                                                            : ", but not clean and over a limit";
            boost::replace_all(text, '\n' + case_line(to_text(one.status), title),
                               '\n' + case_line("right", title + flaw));
        }
    }
    return text;
}

std::string student_feedback(const Assignment& assignment, const StudentResult& student,
                             bool only_tests) {
    std::string text = assignment.title + ": your own grade is in the gradebook" +
                       tests_line(assignment, student) + '\n';
    if (!only_tests) {
        text = assignment.title + ": " + grade_line(assignment, student) + '\n';
        for (const PointsPart& part : other_parts(assignment, student)) {
            text += part_line(part);
        }
        text += student.by_hand.comment.empty()
                    ? ""
                    : "\nFrom your instructor: " + student.by_hand.comment + '\n';
    }
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        const AssignedExercise& exercise = assignment.exercises[i];
        const ExerciseResult& result = student.exercises[i];
        if (result.points.empty() || (!student.tested_grade() && !result.mark)) {
            continue;
        }
        text += fmt::format("\n=== {}: {} of {} points\n", exercise.suite.name,
                            points_text(earned_points(result.points)),
                            points_text(exercise.points.sum()));
        if (result.mark) {
            for (const PointsPart& part : result.points) {
                text += part_line(part);
            }
            text += '\n';
        }
        text += exercise_feedback(exercise, result);
    }
    return clean_text(text);
}

} // namespace gpulab::host
