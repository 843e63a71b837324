// The page in class_page/, with the class as JSON for its script to draw.
#include "mark/output/class_files.h"

#include "common/json.h"
#include "mark/output/student_feedback.h"
#include "report/page.h"

namespace gpulab::host {

namespace {

// A student counts once for a kind, however many cases drew it.
Json findings_json(const Mark& mark) {
    Json findings = Json::object();
    if (mark.verdict == Grade::build_error) {
        findings["build_error"] = mark.reason;
    }
    for (const MarkedCase& one : mark.cases) {
        for (const Finding& finding : one.findings) {
            findings.emplace(std::string(finding.kind.text()), to_text(finding));
        }
    }
    return findings;
}

Json result_json(const ExerciseResult& result) {
    Json json{{"verdict", verdict_text(result)},
              {"points", earned_points(result.points)},
              {"file", result.chosen.file},
              {"findings", result.mark ? findings_json(*result.mark) : Json::object()}};
    if (result.mark && result.mark->verdict == Grade::passed) {
        json["ms"] = result.mark->time ? Json(result.mark->time->median_ms) : Json();
        json["estimate"] =
            result.mark->estimate ? Json(result.mark->estimate->microseconds) : Json();
    }
    return json;
}

} // namespace

std::string class_html(const Assignment& assignment, std::span<const StudentResult> students,
                       std::span<const Regrade> regrades, std::span<const LikelyCopy> copies) {
    Json page{{"title", assignment.title},
              {"seed", std::to_string(assignment.seed)},
              {"device", assignment.exercises.front().suite.choice.devices.front().identity.name},
              {"possible", assignment.possible_points()},
              {"remarks", assignment.remarks},
              {"exercises", Json::array()},
              {"students", Json::array()},
              {"regrades", Json::array()},
              {"copies", Json::array()}};
    const auto number = [](std::optional<double> grade) { return grade ? Json(*grade) : Json(); };
    for (const AssignedExercise& exercise : assignment.exercises) {
        page["exercises"].push_back({{"name", exercise.suite.name}});
    }
    for (const StudentResult& student : students) {
        Json results = Json::array();
        std::ranges::transform(student.exercises, std::back_inserter(results), result_json);
        page["students"].push_back({{"name", student.submission.student},
                                    {"page", has_page(student) ? page_path(student) : ""},
                                    {"late", student.lateness.is_late},
                                    {"grade", number(student.grade())},
                                    {"tested", student.tested_grade().has_value()},
                                    {"problem", student.problem},
                                    {"results", results}});
    }
    for (const Regrade& regrade : regrades) {
        page["regrades"].push_back({{"student", regrade.student},
                                    {"before", number(regrade.before)},
                                    {"after", number(regrade.after)},
                                    {"why", regrade.why}});
    }
    for (const LikelyCopy& copy : copies) {
        page["copies"].push_back({{"first", copy.first - students.data()},
                                  {"second", copy.second - students.data()},
                                  {"similarity", copy.similarity},
                                  {"exercises", copy.exercises}});
    }
    return with_data(class_page, to_line(page));
}

} // namespace gpulab::host
