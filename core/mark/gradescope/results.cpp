#include "mark/gradescope/gradescope.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"
#include "common/names.h"
#include "mark/grades/lateness.h"
#include "mark/output/student_feedback.h"

namespace gpulab::host {

namespace {

Json test_json(const AssignedExercise& exercise, const ExerciseResult& result,
               const PointsPart& part) {
    std::string output = part.reason;
    const bool is_first = &part == result.points.data();
    if (is_first) {
        output = (result.mark ? output + "\n\n" : "") + exercise_feedback(exercise, result);
    }
    // Every part but the first depends on the hidden cases, if there are any.
    const bool is_hidden =
        !is_first && exercise.suite.visible_cases().size() < exercise.suite.cases().size();
    return {{"name", exercise.suite.name + ": " + part.name},
            {"score", in_hundredths(part.earned)},
            {"max_score", in_hundredths(part.possible)},
            {"status", part.is_met ? "passed" : "failed"},
            {"output", output},
            {"output_format", "text"},
            {"visibility", is_hidden ? "after_published" : "visible"}};
}

} // namespace

void apply_gradescope_deadline(const std::filesystem::path& metadata, Assignment& assignment,
                               StudentResult& student) try {
    const Json json = parse_json(read_file(metadata));
    student.by_hand.times =
        read_arrival_times(json.at("created_at").get<std::string>(), assignment.deadline.time_zone);
    if (student.by_hand.times.empty()) {
        throw UsageError(metadata.string() + ": created_at is no time");
    }
    for (const Json& user : json.at("users")) {
        for (const char* key : {"email", "sid", "name"}) {
            std::string id;
            read_optional(user, key, id);
            student.submission.other_ids.insert(student.submission.other_ids.end(),
                                                {id, id.substr(0, id.find('@'))});
        }
    }
    give_extensions(assignment, {&student, 1}, false);
    apply_deadline(assignment, {&student, 1}, "", plain_folders);
} catch (const Json::exception& error) {
    throw UsageError(fmt::format("cannot read {}: {}", metadata.string(), cause_of(error)));
}

// Gradescope has no empty grade. The student sees the cause at once, and can hand in again.
std::string gradescope_results(const Assignment& assignment, const StudentResult& student) {
    Json tests = Json::array();
    Json leaderboard = Json::array();
    double score = 0;
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        const AssignedExercise& exercise = assignment.exercises[i];
        const ExerciseResult& result = student.exercises[i];
        score += earned_points(result.points);
        for (const PointsPart& part : result.points) {
            tests.push_back(test_json(exercise, result, part));
        }
        std::vector<MarkedCase> visible = result.mark.value_or(Mark()).cases;
        visible.resize(exercise.suite.visible_cases().size());
        if (std::ranges::count(visible, Status::passed, &MarkedCase::status) ==
                std::ssize(visible) &&
            result.mark->estimate) {
            leaderboard.push_back({{"name", exercise.suite.name + ": estimated microseconds"},
                                   {"value", result.mark->estimate->microseconds},
                                   {"order", "asc"}});
        }
    }
    for (const PointsPart& late : other_parts(assignment, student)) {
        // The whole penalty is shown, as what is left of it would give the hidden cases' points
        // away.
        score = std::max(0.0, score + late.earned);
        tests.push_back({{"name", late.name},
                         {"score", late.earned},
                         {"max_score", 0},
                         {"status", "failed"},
                         {"output", late.reason},
                         {"output_format", "text"},
                         {"visibility", "visible"}});
    }
    const std::string output =
        student.problem.empty()
            ? ""
            : "Your submission could not be marked in full: " + student.problem +
                  ". Hand it in again, as " + join_words(assignment.file_names(), "and") + ".";
    return to_indented({{"score", in_hundredths(score)},
                        {"output", output},
                        {"output_format", "text"},
                        {"tests", tests},
                        {"leaderboard", leaderboard}}) +
           '\n';
}

} // namespace gpulab::host
