// The page in page/, with the class as JSON for its script to draw.
#include "mark/output/class_files.h"

#include "common/json.h"
#include "mark/download/solution_file.h"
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
            findings.emplace(finding.kind, to_text(finding));
        }
    }
    return findings;
}

Json result_json(const ExerciseResult& result) {
    Json json{{"verdict", verdict_text(result)},
              {"points", earned_points(result.points)},
              {"file", result.chosen.file},
              {"code", result.chosen.code_sum},
              {"findings", result.mark ? findings_json(*result.mark) : Json::object()}};
    if (result.mark && result.mark->verdict == Grade::passed) {
        json["ms"] = result.mark->time ? Json(result.mark->time->median_ms) : Json();
        json["estimate"] =
            result.mark->estimate ? Json(result.mark->estimate->microseconds) : Json();
    }
    return json;
}

} // namespace

std::string class_html(const Assignment& assignment, std::span<const StudentResult> students) {
    Json page{{"title", assignment.title},
              {"seed", std::to_string(assignment.seed)},
              {"device", assignment.exercises.front().suite.choice.devices.front().identity.name},
              {"possible", assignment.possible_points()},
              {"remarks", assignment.remarks},
              {"exercises", Json::array()},
              {"students", Json::array()}};
    for (const AssignedExercise& exercise : assignment.exercises) {
        // So that two students who both left the starter as it was are not taken for copiers.
        page["exercises"].push_back(
            {{"name", exercise.suite.name}, {"starter", checksum(starter_code(exercise))}});
    }
    for (const StudentResult& student : students) {
        Json results = Json::array();
        std::ranges::transform(student.exercises, std::back_inserter(results), result_json);
        const auto grade = student.grade();
        page["students"].push_back({{"name", student.submission.student},
                                    {"late", student.submission.is_late},
                                    {"grade", grade ? Json(*grade) : Json()},
                                    {"problem", student.problem},
                                    {"results", results}});
    }
    return with_data(class_page, to_line(page));
}

} // namespace gpulab::host
