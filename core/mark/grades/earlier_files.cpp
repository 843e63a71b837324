#include "mark/grades/earlier_files.h"

#include "mark/download/file_choice.h"

namespace gpulab::host {

namespace {

// Late work may come without the exercises that were handed in on time.
void choose_earlier_files(const Submission& submission, const Assignment& assignment,
                          std::vector<SolutionFile>& found) {
    std::set<std::string> code_now;
    std::uint64_t first_now = submission.files.empty() ? 0 : UINT64_MAX;
    std::uint64_t last_before = 0;
    for (const auto& [exercise, old] : submission.earlier) {
        last_before = std::max(last_before, old.order);
    }
    for (const SolutionFile& one : found) {
        code_now.insert(one.chosen.sources ? one.chosen.code_sum : "none");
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
        const bool is_missing =
            (!now.chosen.sources && now.chosen.problem.empty()) || now.is_starter;
        const bool is_older =
            now.chosen.sources && now.chosen.order > 0 && now.chosen.order < old.order;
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

// A file stays as early as it was ever known to be.
Arrival settled_arrival(const Submission& submission, const ChosenFile& now,
                        const ChosenFile& old) {
    const Arrival& listed = submission.listed_arrival;
    const bool is_new = now.code_sum != old.code_sum;
    Arrival arrival = now.arrival;
    if (arrival.times.empty() && !listed.times.empty() &&
        (listed.times == old.arrival.outdated_times ||
         (is_new && listed.times == old.arrival.times))) {
        arrival.outdated_times = listed.times;
    } else if (arrival.times.empty() && (!listed.times.empty() || listed.is_late)) {
        arrival = listed;
    }
    if (arrival.times.empty() && arrival.is_late != false) {
        arrival.times = submission.stated_times;
    }
    return is_new ? arrival : std::ranges::min(arrival, old.arrival, {}, arrival_order);
}

} // namespace

void keep_earlier_files(const Submission& submission, const Assignment& assignment,
                        std::vector<SolutionFile>& found) {
    choose_earlier_files(submission, assignment, found);
    for (std::size_t i = 0; i < found.size(); ++i) {
        const AssignedExercise& exercise = assignment.exercises[i];
        ChosenFile& chosen = found[i].chosen;
        const auto old = submission.earlier.find(exercise.suite.name);
        if (!chosen.file.empty()) {
            chosen.arrival = settled_arrival(
                submission, chosen,
                old == submission.earlier.end() ? ChosenFile{.code_sum = "none"} : old->second);
        }
        if (chosen.sources && !exercise.program) {
            chosen.sources =
                with_problem_header(std::move(*chosen.sources), exercise.suite.problem_header);
        }
    }
}

} // namespace gpulab::host
