#include "check/feedback.h"
#include "common/text.h"
#include "mark/grades/students.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace gpulab::host {

namespace {

std::string grade_line(const Assignment& assignment, const StudentResult& student) {
    const std::string possible = points_text(assignment.possible_points());
    const auto tested = student.tested_grade();
    const std::string points = tested ? points_text(*tested) + " of " + possible + " points" : "";
    const bool is_by_hand = student.grade_by_hand || !student.cell_by_hand.empty();
    // A group's members all read one file, so it tells of no grade that only one of them has.
    if (is_by_hand && student.submission.is_of_group) {
        return tested ? "the tests gave " + points + ". Your own grade is in the gradebook"
                      : "your grade is in the gradebook";
    }
    if (is_by_hand) {
        return "your instructor set your grade to " +
               (student.cell_by_hand.empty()
                    ? points_text(assignment.scaled(*student.grade_by_hand)) + " of " +
                          points_text(assignment.scaled(assignment.possible_points()))
                    : student.cell_by_hand) +
               (tested ? ". The tests gave " + points : "");
    }
    if (tested && assignment.scaled_to) {
        return fmt::format("{}, which is {} of {} in the gradebook", points,
                           points_text(assignment.scaled(*tested)),
                           points_text(*assignment.scaled_to));
    }
    // A machine fault's text is about the marker's machine, and may name a hidden case.
    return tested ? points
           : student.state == StudentResult::State::machine_fault
               ? "no grade yet, because the marking did not finish"
               : "no grade yet: " + student.problem;
}

} // namespace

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

std::string student_feedback(const Assignment& assignment, const StudentResult& student) {
    std::string text = assignment.title + ": " + grade_line(assignment, student) + '\n';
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
                text += fmt::format("  {}: {} of {}{}\n", part.name, points_text(part.earned),
                                    points_text(part.possible),
                                    part.reason.empty() ? "" : " (" + part.reason + ")");
            }
            text += '\n';
        }
        text += exercise_feedback(exercise, result);
    }
    return clean_text(text);
}

} // namespace gpulab::host
