#include "mark/grades/students.h"

#include "check/sandbox.h"
#include "common/errors.h"
#include "common/names.h"
#include "mark/download/solution_file.h"
#include "mark/judging/from_judgement.h"
#include "mark/judging/jobs.h"
#include "mark/text/spelling.h"
#include "report/text_table.h"
#include "run/run.h"

#include <fmt/format.h>

#include <deque>

namespace gpulab::host {

namespace {

using State = StudentResult::State;

constexpr const char* lacks_files = "--resume goes on, with a download that has this student";

// Each mark has the checksum of its own suite, so an assignment may change between two runs.
JournalHeader describe_assignment(const Assignment& assignment) {
    const Suite& suite = assignment.exercises.front().suite;
    JournalHeader header = describe_run(suite.work, suite.choice, suite.options);
    header.name = assignment.title;
    header.fingerprint = {checksum(fmt::format("assignment {}", assignment.seed)), "", "",
                          checksum(suite.choice.devices.front().identity.kind)};
    return header;
}

// Of all that can change a mark. The points are worked out afresh each time.
std::string suite_sum(const AssignedExercise& exercise) {
    const Suite& suite = exercise.suite;
    const ClassRules rules = suite.class_rules.value_or(ClassRules());
    const Fingerprint all = describe_run(suite.work, suite.choice, {}).fingerprint;
    return checksum(fmt::format(
        "{} {} {} {} {} {} {} {} {} {}", all.session, all.inputs, all.plugins,
        suite.cases().front().timeout.count(),
        rules.time.value_or(std::chrono::milliseconds()).count(), rules.memory.value_or(0),
        rules.hidden.size(), rules.sandbox.empty(), rules.looks_past_faults,
        exercise.speed_against + (suite.estimated_case && !exercise.speed_against.empty()
                                      ? suite.estimated_case->id + gpu_json(suite.gpu)
                                      : "")));
}

void add_problem(StudentResult& student, State state, const std::string& problem) {
    student.state = std::min(student.state, state);
    if (student.problem.find(problem) == std::string::npos) {
        student.problem += (student.problem.empty() ? "" : "; ") + problem;
    }
}

void note_if_no_solution(StudentResult& student) {
    const Submission& submission = student.submission;
    if (student.state != State::marked ||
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
        add_problem(student, State::handed_in_nothing,
                    submission.may_be_in_group
                        ? "has no file of their own, and the gradebook does not say who is in "
                          "which group"
                        : no_submission);
    } else {
        add_problem(student, State::needs_a_person,
                    "no file has the expected name or defines solve(); there is " +
                        shorten(join_words(names, "and"), 200));
    }
}

// Late work may come without the exercises that were handed in on time.
void keep_earlier_files(const Submission& submission, const Assignment& assignment,
                        std::vector<SolutionFile>& found) {
    std::set<std::string> code_now;
    std::uint64_t first_now = submission.files.empty() ? 0 : UINT64_MAX;
    std::uint64_t last_before = 0;
    for (const auto& [exercise, old] : submission.earlier) {
        last_before = std::max(last_before, old.order);
    }
    for (const SolutionFile& one : found) {
        code_now.insert(one.sources ? one.chosen.code_sum : "none");
    }
    for (const SubmittedFile& file : submission.files) {
        first_now = std::min(first_now, std::max(file.attempt, file.attachment));
    }
    // Otherwise it is the whole submission again, from which the instructor may have taken a file.
    bool is_addition = submission.is_only_earlier || !submission.problem.empty() ||
                       (last_before > 0 && first_now > last_before);
    std::vector<std::pair<SolutionFile*, const ChosenFile*>> unmended;
    for (std::size_t i = 0; i < found.size(); ++i) {
        SolutionFile& now = found[i];
        const auto entry = submission.earlier.find(assignment.exercises[i].suite.name);
        if (entry == submission.earlier.end()) {
            now.chosen.problem = submission.is_only_earlier ? assignment.exercises[i].suite.name +
                                                                  " is new; " + lacks_files
                                                            : now.chosen.problem;
            continue;
        }
        const ChosenFile& old = entry->second;
        const bool is_missing = (!now.sources && now.chosen.problem.empty()) || now.is_starter;
        const bool is_older = now.sources && now.chosen.order > 0 && now.chosen.order < old.order;
        if (!old.file.empty() && (is_older || (is_missing && !code_now.contains(old.code_sum)))) {
            now = {.chosen = old};
            is_addition |= is_missing;
        } else if (is_missing && !old.problem.empty()) {
            unmended.emplace_back(&now, &old);
        }
    }
    for (const auto& [now, old] : is_addition ? unmended : decltype(unmended)()) {
        *now = {.chosen = *old};
    }
}

// What the file uses that a GPU has and the emulator lacks. Empty if there is no such thing.
std::string emulator_gap(const Mark& mark) {
    for (const MarkedCase& one : mark.cases) {
        const auto gap = std::ranges::find(one.findings, "unsupported", &Finding::kind);
        if (gap != one.findings.end()) {
            return gap->message;
        }
    }
    return mark.gap.value_or("");
}

class ClassMarker {
public:
    explicit ClassMarker(const Assignment& assignment) : assignment_(assignment) {
        for (const AssignedExercise& exercise : assignment.exercises) {
            markers_.emplace_back(exercise.suite, exercise.speed_against);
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
            add_problem(student, State::needs_a_person, submission.problem);
        }
        keep_earlier_files(submission, assignment_, all);
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Suite& suite = assignment_.exercises[i].suite;
            ExerciseResult& result = student.exercises.emplace_back(ExerciseResult{all[i].chosen});
            if (!result.is_handed_in() && !submission.is_only_earlier) {
                result.chosen.problem = submission.problem;
            }
            if (!result.chosen.problem.empty()) {
                add_problem(student, State::needs_a_person, result.chosen.problem);
            } else if (const auto& sources = all[i].sources) {
                result.chosen.path_sum = mark_key(submission.id, suite.name);
                result.mark = {submission.student + ": " + sources->name(), result.chosen.path_sum,
                               checksum(joined_text(*sources)), suite_sums_[i]};
                jobs_.push_back({*result.mark, [&suite, &marker = markers_[i], sources = *sources](
                                                   Mark begun, const Device& device) {
                                     return marker.complete(std::move(begun),
                                                            judge_sources(suite, sources, device),
                                                            device);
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
            // A file of an earlier download has no job.
            const std::optional<Mark> job = std::exchange(result.mark, std::nullopt);
            const auto done = marks_.find(result.chosen.path_sum);
            if (done == marks_.end() || (job && !is_mark_of(done->second, *job)) ||
                (!job && done->second.verdict == Grade::machine_fault)) {
                add_problem(student, State::machine_fault,
                            std::string("not marked yet; ") +
                                (job ? "--resume goes on" : lacks_files));
            } else if (done->second.verdict == Grade::machine_fault) {
                add_problem(student, State::machine_fault,
                            "machine fault, which --resume tries again: " + done->second.reason);
            } else if (const std::string gap = emulator_gap(done->second); !gap.empty()) {
                add_problem(student, State::needs_a_person, "it cannot be judged here: " + gap);
            } else if (result.chosen.may_be_prose && done->second.verdict == Grade::build_error) {
                add_problem(student, State::needs_a_person,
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
    const Assignment& assignment_;
    std::deque<MarkBuilder> markers_;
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
    return state == State::marked ? std::optional(sum) : std::nullopt;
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

std::vector<StudentResult> mark_students(const Assignment& assignment,
                                         std::vector<Submission> submissions) {
    ClassMarker marker(assignment);
    std::vector<StudentResult> students;
    for (Submission& submission : submissions) {
        for (std::string* text : {&submission.id, &submission.student, &submission.feedback_path}) {
            *text = readable(*text);
        }
        marker.add_jobs(students.emplace_back(StudentResult{std::move(submission)}));
    }
    marker.judge();
    for (StudentResult& student : students) {
        marker.add_points(student);
    }
    std::ranges::stable_sort(students, {}, [](const StudentResult& student) {
        return std::pair(student.state, lower_case(student.submission.student));
    });
    return students;
}

} // namespace gpulab::host
