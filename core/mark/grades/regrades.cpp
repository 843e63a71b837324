#include "mark/grades/regrades.h"

#include "common/names.h"
#include "mark/judging/settings.h"
#include "report/text_table.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

namespace gpulab::host {

namespace {

using Titles = std::vector<std::string>;

ExerciseRecord without_student(const AssignedExercise& exercise) {
    ExerciseRecord record{.settings = settings_of(exercise)};
    const auto& [answers, clean, limits, speed] = exercise.points;
    record.settings.emplace_back("points", fmt::format("{} {} {} {}", answers, clean.value_or(-1),
                                                       limits.value_or(-1), speed.value_or(-1)));
    for (const Case& one : exercise.suite.cases()) {
        record.cases.push_back(title_of({.id = one.id}));
    }
    return record;
}

GradeRecord record_of(const Assignment& assignment, const StudentResult& student,
                      std::span<const ExerciseRecord> blank) {
    GradeRecord record{.grade = student.grade(),
                       .written = student.own_grade(),
                       .problem = student.problem,
                       .penalty = student.lateness.penalty,
                       .by_hand = student.by_hand.sum() + student.by_hand.correction,
                       .is_set = student.typed_grade || student.by_hand.grade,
                       .awaits_time = student.tested_grade() && assignment.deadline.per_day > 0 &&
                                      !student.lateness.days,
                       .awaits_points = student.tested_grade() &&
                                        student.by_hand.points.size() < assignment.by_hand.size()};
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        const ExerciseResult& result = student.exercises[i];
        ExerciseRecord& one = record.exercises[assignment.exercises[i].suite.name] = blank[i];
        one.file = result.chosen.file;
        one.code_sum = result.chosen.code_sum;
        one.points =
            result.points.empty() ? std::nullopt : std::optional(earned_points(result.points));
        for (const MarkedCase& judged :
             result.mark ? std::span(result.mark->cases) : std::span<const MarkedCase>()) {
            if (judged.status != Status::passed) {
                one.failed.push_back(title_of(judged));
            }
        }
    }
    return record;
}

std::string grade_text(std::optional<double> points) {
    return points ? points_text(*points) : "none";
}

// Those that `others` lacks, after `verb`; empty if there are none.
std::string only_in(Titles titles, const Titles& others, std::string_view verb) {
    std::erase_if(titles, [&](auto& title) { return std::ranges::count(others, title) > 0; });
    return titles.empty() ? ""
                          : fmt::format("{} {}", verb, shorten(join_words(titles, "and"), 100));
}

// Says what has changed in the assignment, and notes the causes.
Titles changed_settings(const ExerciseRecord& old, const ExerciseRecord& now,
                        std::set<std::string>& causes) {
    struct Meaning {
        const char* setting;
        const char* cause;
        const char* words;
    };
    static constexpr std::array<Meaning, 9> meanings{
        {{"cases", "cases", "the cases changed"},
         {"inputs", "cases", "a file that the assignment names changed"},
         {"speed", "cases", "what speed is measured by changed"},
         {"timeout", "limits", nullptr},
         {"time_per_student", "limits", nullptr},
         {"memory", "limits", nullptr},
         {"limits", "limits", "the limits changed"},
         {"points", "points", "its points changed"},
         {"gpulab", "gpulab", "gpulab or the lab changed"}}};
    Titles words;
    for (const auto& [setting, cause, text] : meanings) {
        const std::string* before = find_named(old.settings, setting);
        const std::string* after = find_named(now.settings, setting);
        if (before != nullptr && after != nullptr && *before != *after) {
            causes.insert(cause);
            words.push_back(text != nullptr
                                ? text
                                : fmt::format("{} went from {} to {}", setting, *before, *after));
        }
    }
    if (!old.cases.empty()) {
        words.insert(words.end(), {only_in(now.cases, old.cases, "added"),
                                   only_in(old.cases, now.cases, "removed")});
    }
    return words;
}

std::string exercise_change(const ExerciseRecord& old, const ExerciseRecord& now,
                            std::set<std::string>& causes) {
    std::set<std::string> own;
    Titles words = changed_settings(old, now, own);
    if (old.code_sum.empty() ? old.file != now.file : old.code_sum != now.code_sum) {
        own.insert("file");
        words.insert(words.begin(), now.file.empty() ? "no file counts for it"
                                                     : "a new file " + in_quotes(now.file));
    }
    if (own.empty()) {
        own.insert("gpulab");
        words.emplace_back(old.settings.empty() ? "the assignment or gpulab changed"
                                                : "it was judged again");
    }
    if (!old.cases.empty()) {
        Titles not_passed = now.failed;
        std::ranges::copy_if(old.cases, std::back_inserter(not_passed), [&](auto& title) {
            return std::ranges::count(now.cases, title) == 0;
        });
        words.push_back(only_in(now.failed, old.failed, "now fails"));
        words.push_back(now.points > old.points ? only_in(old.failed, not_passed, "now passes")
                                                : "");
    }
    std::erase(words, "");
    causes.merge(own);
    return fmt::format("{}", fmt::join(words, "; "));
}

void explain(const GradeRecord& old, const GradeRecord& now, Regrade& regrade) {
    Titles sentences;
    const auto add = [&](const char* cause, const std::string& sentence) {
        regrade.causes.insert(cause);
        sentences.push_back(sentence);
    };
    for (const auto& [name, exercise] : now.exercises) {
        const auto before = old.exercises.find(name);
        if (before == old.exercises.end()) {
            add(old.exercises.empty() ? "file" : "points",
                fmt::format("{}: {}, which is new", name, grade_text(exercise.points)));
        } else if (grade_text(before->second.points) != grade_text(exercise.points) ||
                   (!old.grade && before->second.code_sum != exercise.code_sum)) {
            sentences.push_back(
                fmt::format("{}: {} to {} ({})", name, grade_text(before->second.points),
                            grade_text(exercise.points),
                            exercise_change(before->second, exercise, regrade.causes)));
        }
    }
    for (const auto& [name, exercise] : old.exercises) {
        if (!now.exercises.contains(name)) {
            add("points", name + " was removed");
        }
    }
    if (old.penalty != now.penalty || old.awaits_time != now.awaits_time) {
        add("late", fmt::format("the penalty for lateness: {} to {}", points_text(old.penalty),
                                points_text(now.penalty)));
    }
    if (old.by_hand != now.by_hand || old.awaits_points != now.awaits_points) {
        add("by_hand", fmt::format("the points by hand: {} to {}", points_text(old.by_hand),
                                   points_text(now.by_hand)));
    }
    if (old.is_set || now.is_set) {
        add("by_hand", now.is_set ? "you set the grade" : "you no longer set the grade");
    }
    if (!now.grade || sentences.empty()) {
        sentences.push_back(now.grade ? "it had no grade: " + old.problem : now.problem);
    }
    if (regrade.causes.empty()) {
        regrade.causes.insert("file");
    }
    regrade.why = fmt::format("{}", fmt::join(sentences, ". "));
}

} // namespace

std::vector<Regrade> find_regrades(const Assignment& assignment,
                                   std::span<const StudentResult> students, GradeRecords& records) {
    const bool is_first_run = records.empty();
    const std::string when =
        fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::time(nullptr)));
    std::vector<ExerciseRecord> blank;
    std::ranges::transform(assignment.exercises, std::back_inserter(blank), without_student);
    std::vector<Regrade> regrades;
    GradeRecords updated;
    for (const StudentResult& student : students) {
        const Submission& submission = student.submission;
        const auto known = records.find(submission.id);
        const GradeRecord old = known == records.end() ? GradeRecord() : known->second;
        GradeRecord now = record_of(assignment, student, blank);
        if (student.state == StudentResult::State::machine_fault && !now.grade) {
            now = old;
            now.written.reset();
        }
        if (!is_first_run && grade_text(old.grade) != grade_text(now.grade)) {
            explain(old, now,
                    regrades.emplace_back(
                        Regrade{when, submission.student, submission.id, old.grade, now.grade}));
        }
        updated.emplace(submission.id, std::move(now));
    }
    updated.erase("");
    records = std::move(updated);
    return regrades;
}

} // namespace gpulab::host
