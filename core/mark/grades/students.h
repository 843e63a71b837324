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

// A student's row in the instructor's sheet.
struct ByHand {
    std::map<std::string, double> points{}; // those of Assignment::by_hand that have been given
    double correction = 0;
    std::optional<double> grade{};    // in place of all the rest
    std::vector<std::string> times{}; // when the work came in, as in Arrival
    std::string comment{};

    double sum() const;
    bool operator==(const ByHand&) const = default;
};

struct Lateness {
    std::optional<ClockTime> extension{};
    bool is_late = false;
    std::optional<long> days = 0; // nothing if that cannot be told
    std::string handed_in{};      // if it is known
    double penalty = 0;
};

struct StudentResult {
    // In the order in which students are listed.
    enum class State {
        machine_fault,
        needs_a_person,
        handed_in_nothing,
        awaits_instructor,
        marked
    };

    Submission submission;
    State state = State::marked;
    std::string problem{};
    std::vector<ExerciseResult> exercises{}; // one for each of the assignment's
    ByHand by_hand{};
    Lateness lateness{};
    std::optional<double> typed_grade{}; // that the instructor put into marks.csv
    std::string cell_by_hand{};          // the same, in the gradebook

    // Nothing unless every exercise was marked.
    std::optional<double> tested_grade() const;
    // With the instructor's sheet and the penalty. Nothing while a part of it is open.
    std::optional<double> own_grade() const;
    std::optional<double> grade() const { return typed_grade ? typed_grade : own_grade(); }
    bool has_set_grade() const { return typed_grade || by_hand.grade || !cell_by_hand.empty(); }

    void add_problem(State now, const std::string& text);
};

// The `path_sum` of a student's mark in the journal.
std::string mark_key(const std::string& id, const std::string& exercise);

// Has the assignment's suites use a sandbox that hides the `secrets`.
// Throws MachineError if nothing on this machine can confine a student's code.
void use_sandbox(Assignment& assignment, std::span<const std::filesystem::path> secrets);

// Judges what the journal in --out has not marked yet, and gives each student's exercises their
// points. Throws UsageError or MachineError.
void judge_students(const Assignment& assignment, std::span<StudentResult> students);

// The same for a folder, an archive or a file that is all one student's. A machine fault is thrown.
StudentResult judge_one_student(const Assignment& assignment, const std::filesystem::path& path);

} // namespace gpulab::host
