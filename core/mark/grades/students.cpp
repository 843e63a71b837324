#include "mark/grades/students.h"

#include "check/sandbox.h"
#include "common/errors.h"
#include "common/names.h"
#include "mark/download/download.h"
#include "mark/grades/earlier_files.h"
#include "mark/judging/from_judgement.h"
#include "mark/judging/jobs.h"
#include "mark/judging/program_judge.h"
#include "mark/judging/settings.h"
#include "report/text_table.h"
#include "run/run.h"

#include <fmt/format.h>

#include <deque>

namespace gpulab::host {

namespace {

// Each mark has the checksum of its own suite, so an assignment may change between two runs.
JournalHeader describe_assignment(const Assignment& assignment) {
    const Suite& suite = assignment.exercises.front().suite;
    JournalHeader header = describe_run(suite.work, suite.choice, suite.options);
    header.name = assignment.title;
    header.fingerprint = {checksum(fmt::format("assignment {}", assignment.seed)), "", "",
                          checksum(suite.choice.devices.front().identity.kind)};
    return header;
}

void note_if_no_solution(StudentResult& student) {
    const Submission& submission = student.submission;
    if (student.state != StudentResult::State::marked ||
        std::ranges::any_of(student.exercises, &ExerciseResult::is_handed_in)) {
        return;
    }
    std::vector<std::string> names;
    names.reserve(submission.other_files.size() + submission.files.size());
    for (const OtherFile& file : submission.other_files) {
        names.push_back(file.path);
    }
    for (const SubmittedFile& file : submission.files) {
        names.push_back(file.path);
    }
    if (names.empty()) {
        student.add_problem(
            StudentResult::State::handed_in_nothing,
            submission.may_be_in_group
                ? "has no file of their own, and the gradebook does not say who is in "
                  "which group"
                : no_submission);
    } else {
        student.add_problem(StudentResult::State::needs_a_person,
                            "no file has the expected name or defines solve(); there is " +
                                shorten(join_words(names, "and"), 200));
    }
}

// What the file uses that a GPU has and the emulator lacks. Empty if there is no such thing.
std::string emulator_gap(const Mark& mark, const Suite& suite) {
    for (const MarkedCase& one : mark.cases) {
        const auto gap =
            std::ranges::find(one.findings, FindingKind("unsupported"), &Finding::kind);
        if (gap != one.findings.end()) {
            // The student reads this, and a message may hold a case's values.
            return std::ranges::count(suite.visible_cases(), one.id, &Case::id) > 0
                       ? gap->message
                       : "in a hidden case, it uses something that the emulator lacks";
        }
    }
    return mark.gap.value_or("");
}

class ClassJudge {
public:
    explicit ClassJudge(const Assignment& assignment) : assignment_(assignment) {
        for (const AssignedExercise& exercise : assignment.exercises) {
            builders_.emplace_back(exercise.suite, exercise.program ? "" : exercise.speed_against);
            suite_sums_.push_back(suite_sum(exercise));
        }
    }

    // Gives each exercise that has a file a mark with only its checksums, and a job to complete it.
    void add_jobs(StudentResult& student) {
        const Submission& submission = student.submission;
        std::vector<SolutionFile> all(assignment_.exercises.size());
        if (submission.problem.empty()) {
            all = find_solutions(submission, assignment_);
        } else {
            student.add_problem(StudentResult::State::needs_a_person, submission.problem);
        }
        keep_earlier_files(submission, assignment_, all);
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Suite& suite = assignment_.exercises[i].suite;
            ExerciseResult& result = student.exercises.emplace_back(ExerciseResult{all[i].chosen});
            if (!result.is_handed_in() && !submission.is_only_earlier) {
                result.chosen.problem = submission.problem;
            }
            if (!result.chosen.problem.empty()) {
                student.add_problem(StudentResult::State::needs_a_person, result.chosen.problem);
            } else if (const auto& sources = result.chosen.sources) {
                result.chosen.path_sum = mark_key(submission.id, suite.name);
                result.mark = {submission.student + ": " + sources->name(), result.chosen.path_sum,
                               checksum(joined_text(*sources)), suite_sums_[i]};
                jobs_.push_back(
                    {*result.mark, [this, i, sources = *sources](Mark begun, const Device& device) {
                         return judged_mark(i, sources, std::move(begun), device);
                     }});
            } else if (!result.is_handed_in()) {
                result.points = points_of(assignment_.exercises[i], {});
            }
        }
        note_if_no_solution(student);
    }

    void judge() {
        const Suite& any = assignment_.exercises.front().suite;
        JournalWriter journal(any.options.out, describe_assignment(assignment_),
                              any.options.resume);
        judge_unmarked(jobs_, any, journal);
        marks_ = latest_marks(journal.journal());
    }

    void add_points(StudentResult& student) const {
        for (std::size_t i = 0; i < student.exercises.size(); ++i) {
            ExerciseResult& result = student.exercises[i];
            if (result.chosen.file.empty()) {
                continue;
            }
            // A file that an earlier marking did not keep has no job.
            const std::optional<Mark> job = std::exchange(result.mark, std::nullopt);
            const auto done = marks_.find(result.chosen.path_sum);
            if (done == marks_.end() || (job && !is_mark_of(done->second, *job)) ||
                (!job && done->second.verdict == Grade::machine_fault)) {
                student.add_problem(StudentResult::State::machine_fault,
                                    std::string("not marked yet; ") +
                                        (job ? "--resume goes on" : lacks_files));
            } else if (done->second.verdict == Grade::machine_fault) {
                student.add_problem(StudentResult::State::machine_fault,
                                    "machine fault, which --resume tries again: " +
                                        done->second.reason);
            } else if (const std::string gap =
                           emulator_gap(done->second, assignment_.exercises[i].suite);
                       !gap.empty()) {
                student.add_problem(StudentResult::State::needs_a_person,
                                    "it cannot be judged here: " + gap);
            } else if (result.chosen.may_be_prose && done->second.verdict == Grade::build_error) {
                student.add_problem(
                    StudentResult::State::needs_a_person,
                    fmt::format("'{}' may hold more than code, and does not compile: {}",
                                result.chosen.file, done->second.reason));
            } else {
                result.mark = done->second;
                result.points = points_of(assignment_.exercises[i], *result.mark);
                result.is_outdated = result.mark->suite_sum != suite_sums_[i];
            }
        }
    }

private:
    Mark judged_mark(std::size_t index, const Sources& sources, Mark begun, const Device& device) {
        const auto& [suite, file, points, speed_against, program] = assignment_.exercises[index];
        if (!program) {
            return builders_[index].complete(std::move(begun),
                                             judge_sources(suite, sources, device), device);
        }
        Mark mark = builders_[index].complete(
            std::move(begun), judge_program(suite, *program, sources), suite.emulator);
        mark.reference_estimate = program->reference_estimate;
        return mark;
    }

    const Assignment& assignment_;
    std::deque<MarkBuilder> builders_;
    std::vector<std::string> suite_sums_;
    std::vector<MarkingJob> jobs_;
    std::map<std::string, Mark> marks_;
};

} // namespace

std::optional<double> StudentResult::tested_grade() const {
    double sum = 0;
    for (const ExerciseResult& result : exercises) {
        sum += earned_points(result.points);
    }
    return state >= StudentResult::State::awaits_instructor ? std::optional(sum) : std::nullopt;
}

std::optional<double> StudentResult::own_grade() const {
    if (by_hand.grade || state != StudentResult::State::marked) {
        return by_hand.grade;
    }
    const double earned =
        std::max(0.0, tested_grade().value_or(0) + by_hand.sum() - lateness.penalty);
    return std::max(0.0, earned + by_hand.correction);
}

void StudentResult::add_problem(State now, const std::string& text) {
    state = std::min(state, now);
    if (problem.find(text) == std::string::npos) {
        problem += (problem.empty() ? "" : "; ") + text;
    }
}

double ByHand::sum() const {
    double total = 0;
    for (const auto& [name, given] : points) {
        total += given;
    }
    return total;
}

std::string mark_key(const std::string& id, const std::string& exercise) {
    return checksum(id + '\n' + exercise);
}

void use_sandbox(Assignment& assignment, std::span<const std::filesystem::path> secrets) try {
    std::vector<const Suite*> suites;
    suites.reserve(assignment.exercises.size());
    for (const AssignedExercise& exercise : assignment.exercises) {
        suites.push_back(&exercise.suite);
    }
    const auto sandbox = open_sandbox(suites, secrets);
    for (AssignedExercise& exercise : assignment.exercises) {
        if (auto& rules = exercise.suite.class_rules) {
            rules->sandbox = sandbox;
        }
    }
} catch (const MachineError& error) {
    throw MachineError(fmt::format(
        "nothing was marked, because students' code cannot be confined here:{}With "
        "--no-sandbox it runs anyway, and can reach your files, the hidden cases and the network",
        error.what()));
}

void judge_students(const Assignment& assignment, std::span<StudentResult> students) {
    ClassJudge judge(assignment);
    for (StudentResult& student : students) {
        judge.add_jobs(student);
    }
    judge.judge();
    for (StudentResult& student : students) {
        judge.add_points(student);
    }
}

StudentResult judge_one_student(const Assignment& assignment, const std::filesystem::path& path) {
    StudentResult student{read_one_submission(path, assignment.file_names())};
    judge_students(assignment, {&student, 1});
    return student.state == StudentResult::State::machine_fault
               ? throw MachineError(student.problem)
               : student;
}

} // namespace gpulab::host
