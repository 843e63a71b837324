// The page in student_page/, with one student as JSON for its script to draw.
#include "check/compiler_messages.h"
#include "common/json.h"
#include "mark/output/class_files.h"
#include "mark/output/student_feedback.h"
#include "report/page.h"

namespace gpulab::host {

extern const std::string_view student_page;

namespace {

Json parts_json(std::span<const PointsPart> parts) {
    Json list = Json::array();
    for (const PointsPart& part : parts) {
        list.push_back({{"name", part.name},
                        {"earned", part.earned},
                        {"possible", part.is_adjustment ? Json() : Json(part.possible)},
                        {"reason", part.reason}});
    }
    return list;
}

// Each kind once for a line, from the smallest case that drew it.
Json placed_findings(const AssignedExercise& exercise, const Mark& mark, const Sources& sources) {
    Json list = Json::array();
    std::set<std::tuple<FindingKind, std::string, std::uint64_t>> shown;
    const auto add = [&](const Finding& finding, const std::string& title) {
        const auto own = std::ranges::find_if(
            finding.places, [&](auto& place) { return origin_of(sources, place.file) != nullptr; });
        const SourceLine place = own == finding.places.end()
                                     ? SourceLine()
                                     : SourceLine{origin_of(sources, own->file)->first, own->line};
        if (shown.emplace(finding.kind, place.file, place.line).second) {
            list.push_back({{"kind", finding.kind.text()},
                            {"is_error", finding.is_error()},
                            {"message", place.file.empty() ? to_text(finding) : finding.message},
                            {"advice", finding.advice},
                            {"file", place.file},
                            {"line", place.line},
                            {"case", title}});
        }
    };
    if (mark.verdict == Grade::build_error) {
        add(compiler_finding(mark.reason), "");
    }
    for (const MarkedCase& one : mark.cases) {
        const bool is_hidden =
            std::ranges::count(exercise.suite.visible_cases(), one.id, &Case::id) == 0;
        for (const Finding& finding : one.findings) {
            // Its message would give the case's sizes and values away.
            add(is_hidden ? Finding{finding.kind, "", "", finding.severity, finding.places}
                          : finding,
                is_hidden ? "a hidden case" : title_of(one));
        }
    }
    return list;
}

Json exercise_json(const AssignedExercise& exercise, const ExerciseResult& result) {
    const Sources sources = result.chosen.sources.value_or(Sources());
    Json files = Json::array();
    for (const auto& [name, text] : sources.origins) {
        files.push_back({{"name", name}, {"text", text}});
    }
    return {{"name", exercise.suite.name},
            {"verdict", verdict_text(result)},
            {"earned", result.points.empty() ? Json() : Json(earned_points(result.points))},
            {"possible", exercise.points.sum()},
            {"parts", parts_json(result.mark ? result.points : std::vector<PointsPart>())},
            {"files", files},
            {"findings",
             result.mark ? placed_findings(exercise, *result.mark, sources) : Json::array()},
            {"feedback", result.points.empty() ? "" : exercise_feedback(exercise, result)}};
}

} // namespace

std::string student_html(const Assignment& assignment, const StudentResult& student) {
    Json exercises = Json::array();
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        exercises.push_back(exercise_json(assignment.exercises[i], student.exercises[i]));
    }
    return with_data(student_page, to_line({{"title", assignment.title},
                                            {"name", student.submission.student},
                                            {"grade", grade_line(assignment, student)},
                                            {"late", student.lateness.is_late},
                                            {"parts", parts_json(other_parts(assignment, student))},
                                            {"comment", student.by_hand.comment},
                                            {"exercises", exercises}}));
}

// The checksum tells apart two ids that differ in letter case, or in what a name cannot hold.
std::string page_path(const StudentResult& student) {
    const Submission& submission = student.submission;
    std::string name = submission.id.substr(0, 60);
    std::ranges::replace_if(
        name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
    return "students/" + name + '-' +
           checksum(submission.id + (submission.is_only_listed ? "\n" : "")).substr(0, 8) + ".html";
}

} // namespace gpulab::host
