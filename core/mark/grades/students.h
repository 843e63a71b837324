// Marks each student's submission to an assignment.
#pragma once

#include "mark/download/submission.h"
#include "mark/grades/points.h"

namespace gpulab::host {

inline constexpr const char* no_submission = "handed in nothing";

struct ExerciseResult {
    ChosenFile chosen{};
    std::optional<Mark> mark{};
    std::vector<PointsPart> points{}; // empty if the exercise could not be marked
    bool is_outdated = false; // its file is not at hand, and was judged on other cases or plugins

    bool is_handed_in() const { return !chosen.file.empty() || !chosen.problem.empty(); }
};

struct StudentResult {
    // In the order in which students are listed.
    enum class State { machine_fault, needs_a_person, handed_in_nothing, marked };

    Submission submission;
    State state = State::marked;
    std::string problem{};
    std::vector<ExerciseResult> exercises{}; // one for each of the assignment's
    std::optional<double> grade_by_hand{};   // from marks.csv
    std::string cell_by_hand{};              // from the gradebook

    // Nothing unless the student was marked.
    std::optional<double> tested_grade() const;
    std::optional<double> grade() const { return grade_by_hand ? grade_by_hand : tested_grade(); }
};

// The `path_sum` of a student's mark in the journal.
std::string mark_key(const std::string& id, const std::string& exercise);

// Has the assignment's suites use a sandbox that hides the `secrets`.
// Throws MachineError if nothing on this machine can confine a student's code.
void use_sandbox(Assignment& assignment, std::span<const std::filesystem::path> secrets);

// Judges what the journal in --out has not marked yet. Those who have no grade come first.
// Throws UsageError or MachineError.
std::vector<StudentResult> mark_students(const Assignment& assignment,
                                         std::vector<Submission> submissions);

// What the student reads. It names no hidden case.
std::string exercise_feedback(const AssignedExercise& exercise, const ExerciseResult& result);
std::string student_feedback(const Assignment& assignment, const StudentResult& student);

} // namespace gpulab::host
