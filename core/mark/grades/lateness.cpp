#include "mark/grades/lateness.h"

#include "common/errors.h"
#include "common/names.h"
#include "mark/grades/student_index.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

using std::chrono::days;

// "4-10-2026" is in October or in April, and work comes in near the day that it is due.
std::vector<ClockTime> likely_times(const Arrival& arrival, ClockTime due) {
    std::vector<ClockTime> all;
    for (const std::string& text : arrival.times) {
        if (const auto time = parse_time(text)) {
            all.push_back(time->first);
        }
    }
    std::vector<ClockTime> near = all;
    std::erase_if(near, [&](ClockTime time) { return abs(time - due) > days(14); });
    return near.empty() || abs(all.front() - all.back()) <= days(1) ? all : near;
}

Lateness lateness_of(const Arrival& arrival, const Deadline& deadline,
                     std::optional<ClockTime> due) {
    const std::vector<ClockTime> times =
        due ? likely_times(arrival, *due) : std::vector<ClockTime>();
    if (!due || times.empty()) {
        return {.is_late = arrival.is_late == true,
                .days = arrival.is_late == false ? std::optional(0L) : std::nullopt};
    }
    const auto days_late = [&](ClockTime time) {
        return time <= *due + deadline.grace ? 0 : ceil<days>(time - *due).count();
    };
    const auto [first, last] = std::ranges::minmax(times);
    const bool is_sure = days_late(first) == days_late(last);
    const std::size_t length = last - first < std::chrono::minutes(1) ? 16
                               : last - first < days(1)               ? 10
                                                                      : 0;
    return {.is_late = days_late(first) > 0,
            .days = is_sure ? std::optional<long>(days_late(first)) : std::nullopt,
            .handed_in = time_text(first).substr(0, length)};
}

// That of the last file that counts.
Lateness lateness_of(const StudentResult& student, const Deadline& deadline) {
    std::vector<Arrival> arrivals;
    for (const ExerciseResult& result : student.exercises) {
        if (!result.chosen.file.empty()) {
            arrivals.push_back(result.chosen.arrival);
        }
    }
    const Submission& submission = student.submission;
    if (!student.by_hand.times.empty()) {
        arrivals = {{student.by_hand.times}};
    } else if (arrivals.empty()) {
        arrivals = {{submission.files.empty() ? submission.listed_arrival.times
                                              : submission.files.back().arrival.times,
                     submission.is_late}};
    }
    Lateness all{student.lateness.extension};
    for (const Arrival& arrival : arrivals) {
        const Lateness one =
            lateness_of(arrival, deadline, all.extension ? all.extension : deadline.due);
        all.is_late |= one.is_late;
        all.days = all.days && one.days ? std::max(all.days, one.days) : std::nullopt;
        all.handed_in = std::max(all.handed_in, one.handed_in);
    }
    return all;
}

} // namespace

void give_extensions(Assignment& assignment, std::span<StudentResult> students, bool whole_class) {
    const StudentIndex index(students);
    for (const auto& [name, until] : assignment.deadline.extensions) {
        const std::set<std::size_t> found = index.find(name);
        const std::string fault = fmt::format("the extension for {} fits {}", in_quotes(name),
                                              found.empty() ? "no student" : "several students");
        if (found.size() == 1) {
            auto& extension = students[*found.begin()].lateness.extension;
            extension = std::max(extension.value_or(until), until);
        } else if (whole_class || !found.empty()) {
            throw UsageError(fault + "; use the student's id in the download or the gradebook");
        } else {
            assignment.remarks.push_back(fault + " who has handed in so far");
        }
    }
}

void apply_deadline(Assignment& assignment, std::span<StudentResult> students,
                    const std::filesystem::path& sheet, const Site& site) {
    const Deadline& deadline = assignment.deadline;
    std::size_t unknown = 0;
    for (StudentResult& student : students) {
        const Lateness& lateness = student.lateness = lateness_of(student, deadline);
        const double share =
            std::min(1.0, deadline.per_day * static_cast<double>(lateness.days.value_or(0)));
        student.lateness.penalty = in_hundredths(share * assignment.possible_points());
        if (deadline.per_day > 0 && !lateness.days && student.tested_grade() &&
            !student.by_hand.grade) {
            student.add_problem(StudentResult::State::awaits_instructor,
                                "awaits the time when it came in, as handed_in");
            ++unknown;
        }
    }
    if (deadline.per_day > 0 && deadline.due) {
        assignment.remarks.push_back(
            fmt::format("the work was due at {} {}", time_text(*deadline.due),
                        deadline.time_zone.empty()
                            ? "on the course site's own clock, as the assignment names no time_zone"
                            : "in " + deadline.time_zone +
                                  ", which the course site's times are taken to be in"));
    }
    if (unknown > 0) {
        assignment.remarks.push_back(
            fmt::format("the download does not say when the work of {} of the students came in. "
                        "{}Give each time in the column handed_in of {}, or one for the whole "
                        "download with --handed-in TIME, and repeat with --resume",
                        unknown,
                        site.sheet.is_worksheet
                            ? "A fresh grading worksheet, as --gradebook, has the times. If not: "
                            : "",
                        sheet.string()));
    }
}

} // namespace gpulab::host
