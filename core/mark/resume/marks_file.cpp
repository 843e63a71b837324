#include "mark/resume/marks_file.h"

#include "common/errors.h"
#include "common/names.h"
#include "mark/text/spelling.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

MarksFile::MarksFile(const std::filesystem::path& file) : name_(file), sheet_(file) {}

std::string MarksFile::text(std::size_t row, const std::string& title) const {
    if (!columns_.contains(title)) {
        columns_[title] = sheet_.find_column({title});
    }
    const auto column = columns_[title];
    if (!column) {
        throw UsageError(
            fmt::format("{} has lost its column {}; put it back, or move the file away", name_,
                        in_quotes(title)));
    }
    return without_formula_guard(sheet_.cell(row, *column));
}

std::optional<double> MarksFile::number(std::size_t row, const std::string& title) const {
    const std::string cell = text(row, title);
    const auto value = number_in_cell(cell);
    if (!value && !cell.empty()) {
        throw UsageError(fmt::format("{}:{}: {} in the column {} is not a number", name_, row + 1,
                                     in_quotes(cell), in_quotes(title)));
    }
    return value;
}

std::vector<std::string> MarksFile::exercises() const {
    constexpr std::string_view ending = " verdict";
    std::vector<std::string> names;
    for (const std::string& title : sheet_.titles()) {
        if (title.ends_with(ending)) {
            names.push_back(title.substr(0, title.size() - ending.size()));
        }
    }
    return names;
}

namespace {

bool is_feedback_of(const std::string& top, const Site& site, const Submission& student) {
    if (top.find(student.id) == std::string::npos) {
        return false;
    }
    const auto name = read_site_name(site, top, {{student.id, student.student}});
    if (!name) {
        return top == student.id || top.ends_with('-' + student.id);
    }
    return &site == &blackboard
               ? name->id.ends_with('_' + student.id)
               : name->id == student.id &&
                     (&site != &moodle || is_named_after(name->student, student.student));
}

// Where a site gives times, a file's order is its time without the punctuation.
Arrival arrival_of_format_1(const Site& site, const Submission& student, const ChosenFile& file) {
    if (const std::string time = std::to_string(file.order);
        time.size() == 14 && !site.flags_late_work) {
        return {{fmt::format("{}-{}-{} {}:{}:{}", time.substr(0, 4), time.substr(4, 2),
                             time.substr(6, 2), time.substr(8, 2), time.substr(10, 2),
                             time.substr(12))}};
    }
    return {.is_late = student.is_late || site.flags_late_work ? std::optional(student.is_late)
                                                               : std::nullopt};
}

} // namespace

void read_class_of_format_1(const MarksFile& marks, EarlierMarking& earlier) {
    std::vector<std::string> tops;
    tops.reserve(earlier.other_feedback.size());
    for (const ZipEntry& entry : earlier.other_feedback) {
        tops.push_back(entry.path.substr(0, entry.path.find('/')));
    }
    earlier.site = &site_of(tops);
    for (std::size_t row = 1; row < marks.rows(); ++row) {
        Submission student{.id = marks.text(row, "id"),
                           .student = marks.text(row, "student"),
                           .is_late = marks.text(row, "late") == "yes",
                           .problem = marks.text(row, "problem")};
        double sum = 0;
        for (const std::string& name : marks.exercises()) {
            const std::string file = marks.text(row, name + " file");
            const bool was_unread = file.empty() && marks.text(row, name + " verdict").empty();
            student.earlier[name] = {.file = file,
                                     .path_sum = mark_key(student.id, name),
                                     .problem = was_unread ? student.problem : ""};
            sum += marks.number(row, name + " points").value_or(0);
        }
        // Each exercise's points are rounded, so their sum may be a little off.
        const double grade = marks.number(row, "grade").value_or(sum);
        if (student.problem.empty()) {
            student.earlier_grade = std::abs(grade - sum) < 0.045 ? grade : sum;
        }
        const auto is_own = [&](const std::string& top) {
            return is_feedback_of(top, *earlier.site, student);
        };
        if (std::ranges::count_if(tops, is_own) == 1) {
            student.feedback_path =
                earlier.other_feedback[std::ranges::find_if(tops, is_own) - tops.begin()].path;
        }
        if (!student.id.empty() && student.problem != no_submission) {
            earlier.students.push_back(std::move(student));
        }
    }
}

void add_records_of_format_1(const std::optional<MarksFile>& marks, EarlierMarking& earlier) {
    for (Submission& student : earlier.students) {
        GradeRecord& record = earlier.grades[student.id] = {student.earlier_grade,
                                                            student.earlier_grade, student.problem};
        for (auto& [name, file] : student.earlier) {
            file.arrival = arrival_of_format_1(*earlier.site, student, file);
            record.exercises[name] = {file.file, file.code_sum};
        }
    }
    for (std::size_t row = 1; marks && row < marks->rows(); ++row) {
        if (const auto record = earlier.grades.find(marks->text(row, "id"));
            record != earlier.grades.end()) {
            if (const auto grade = marks->number(row, "grade")) { // it may have been typed long ago
                record->second.grade = grade;
            }
            for (const std::string& name : marks->exercises()) {
                record->second.exercises[name].points = marks->number(row, name + " points");
            }
        }
    }
}

} // namespace gpulab::host
