#include "mark/gradebook.h"

#include "common/errors.h"
#include "common/numbers.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::host {

namespace {

// Moodle writes "Participant 123", with the word in the site's language.
std::string number_at_end(const std::string& text) {
    return text.substr(text.find_last_not_of("0123456789") + 1);
}

constexpr std::string_view blackboard_total = " [Total Pts: ";

// Canvas adds a number to the assignment's title, "Week 3 (4711)", and Blackboard adds its points.
bool is_title_of(std::string_view heading, std::string_view title) {
    return same_name(trim(heading.substr(0, heading.find(blackboard_total))), title) ||
           same_name(trim(without_bracketed_number(heading)), title);
}

// Moodle drops or replaces punctuation when it names a folder.
std::string without_punctuation(std::string name) {
    std::erase_if(name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
    return name;
}

// In ASCII, so that it suits a sheet in any encoding.
std::string comment_for(const Assignment& assignment, const StudentResult& student) {
    std::string text;
    for (std::size_t i = 0; i < student.exercises.size(); ++i) {
        const AssignedExercise& exercise = assignment.exercises[i];
        text += fmt::format("{}: {} of {}. ", exercise.suite.name,
                            points_text(earned_points(student.exercises[i].points)),
                            points_text(exercise.points.sum()));
    }
    return text + "See feedback.txt.";
}

} // namespace

Gradebook::Gradebook(const std::filesystem::path& file, const std::string& title, Site site,
                     const GradebookColumns& columns)
    : name_(file), sheet_(file), site_(site) {
    const auto usual_id = find_column({site == Site::github       ? "github_username"
                                       : site == Site::blackboard ? "Username"
                                       : site == Site::moodle     ? "Identifier"
                                                                  : "ID",
                                       "ID", "Identifier", "Username", "github_username"});
    id_column_ = columns.id.empty() && usual_id
                     ? *usual_id
                     : require_column(columns.id.empty() ? "ID" : columns.id, "id-column");
    grade_column_ = columns.grade.empty() ? find_grade_column(title)
                                          : require_column(columns.grade, "grade-column");
    comments_column_ = columns.comments.empty()
                           ? find_column({"Feedback comments"})
                           : require_column(columns.comments, "comments-column");
    if (grade_column_ == id_column_ || comments_column_ == id_column_ ||
        comments_column_ == grade_column_) {
        throw UsageError(name_ + ": the ids, the grades and the comments need a column each");
    }
}

std::optional<std::size_t>
Gradebook::find_column(std::initializer_list<std::string_view> titles) const {
    const std::vector<std::string> headings = sheet_.titles();
    for (const std::string_view title : titles) {
        if (const auto found = std::ranges::find_if(headings, std::bind_front(same_name, title));
            found != headings.end()) {
            return found - headings.begin();
        }
    }
    return std::nullopt;
}

std::size_t Gradebook::require_column(const std::string& title, std::string_view option) const {
    if (const auto column = find_column({title})) {
        return *column;
    }
    throw UsageError(fmt::format("{} has no column {}, so name one with --{}{}", name_,
                                 in_quotes(title), option, suggestion(title, sheet_.titles())));
}

std::size_t Gradebook::find_grade_column(const std::string& title) const {
    std::vector<std::string> fitting = sheet_.titles();
    std::erase_if(fitting,
                  [&](const std::string& heading) { return !is_title_of(heading, title); });
    if (fitting.size() > 1) {
        throw UsageError(fmt::format("{} has several columns for {}; name {} with --grade-column",
                                     name_, in_quotes(title), join_words(fitting)));
    }
    // In Canvas's sheet, a column of this name would be another assignment's.
    const bool has_moodles = find_column({"Grade"}) && !find_column({"SIS Login ID"});
    return require_column(!fitting.empty() ? fitting[0]
                          : has_moodles    ? "Grade"
                                           : title,
                          "grade-column");
}

std::string Gradebook::id_in(std::size_t row) const {
    const std::string cell = sheet_.cell(row, id_column_);
    return site_ == Site::moodle ? number_at_end(cell) : cell;
}

// Moodle names a group's folder after the group, with a number that is no student's. Its sheet
// has the students' names in the second column, and their groups in a later one.
void Gradebook::share_among_groups(std::vector<Submission>& submissions) const {
    const std::size_t first_column = find_column({"Full name"}).value_or(1) + 1;
    std::multimap<std::string, std::string> members;
    std::set<std::pair<std::string, std::string>> students;
    for (std::size_t row = 1; row < sheet_.rows(); ++row) {
        students.emplace(id_in(row), without_punctuation(sheet_.cell(row, first_column - 1)));
        for (std::size_t column = first_column; column < grade_column_; ++column) {
            members.emplace(without_punctuation(sheet_.cell(row, column)), id_in(row));
        }
    }
    std::vector<Submission> shared;
    for (Submission& submission : submissions) {
        const std::string name = without_punctuation(submission.student);
        const auto [first, last] = members.equal_range(name);
        if (first == last || name.empty() || students.contains({submission.id, name})) {
            shared.push_back(std::move(submission));
            continue;
        }
        for (auto member = first; member != last; ++member) {
            shared.push_back(submission);
            shared.back().id = member->second;
            submission.feedback_path.clear();
        }
    }
    submissions = std::move(shared);
}

void Gradebook::add_students(Download& download) {
    const auto name_column = find_column({"Student", "Full name"});
    const auto status_column = find_column({"Status"});
    std::vector<Submission>& submissions = download.submissions;
    if (site_ == Site::moodle) {
        share_among_groups(submissions);
    }
    for (Submission& one : submissions) {
        if (!one.id.empty() && std::ranges::count_if(submissions, [&](const Submission& any) {
                                   return same_name(any.id, one.id);
                               }) > 1) {
            one.problem = "several submissions have the gradebook's id " + in_quotes(one.id);
        }
    }
    const std::string example = submissions.front().id;
    bool has_any = false;
    for (std::size_t row = 1; row < sheet_.rows(); ++row) {
        const std::string id = id_in(row);
        if (id.empty()) { // such as Canvas's row of the points possible
            continue;
        }
        auto own =
            std::ranges::find_if(submissions, [&](auto& one) { return same_name(one.id, id); });
        has_any |= own != submissions.end() && !has_student(id);
        if (own == submissions.end()) {
            own = submissions.insert(own, {id, id});
        }
        rows_.emplace(lower_case(id), row);
        if (name_column && !sheet_.cell(row, *name_column).empty()) {
            own->student = sheet_.cell(row, *name_column);
        }
        own->is_late |=
            status_column && (matches_pattern("* late", sheet_.cell(row, *status_column)) ||
                              matches_pattern("* late *", sheet_.cell(row, *status_column)));
    }
    if (!has_any) {
        throw UsageError(
            fmt::format("the column {} of {} has none of the download's students, such as {}; "
                        "is it this course's sheet? --id-column names another column",
                        in_quotes(sheet_.cell(0, id_column_)), name_, in_quotes(example)));
    }
}

std::string Gradebook::possible_points_cell() const {
    const std::string heading = sheet_.cell(0, grade_column_);
    if (const std::size_t at = heading.find(blackboard_total); at != std::string::npos) {
        const std::string rest = heading.substr(at + blackboard_total.size());
        return rest.substr(0, rest.find_first_of(" ]"));
    }
    auto column = find_column({"Maximum Grade"});
    // Under a translated title, it still follows the grade.
    if (!column && site_ == Site::moodle && !find_column({"Grade"})) {
        column = grade_column_ + 1;
    }
    const std::size_t label_column = find_column({"Student"}).value_or(0);
    for (std::size_t row = 1; row < sheet_.rows(); ++row) {
        if (column || same_name(sheet_.cell(row, label_column), "Points Possible")) {
            return sheet_.cell(row, column.value_or(grade_column_));
        }
    }
    return "";
}

std::optional<double> Gradebook::possible_points() const {
    std::string text = possible_points_cell();
    std::ranges::replace(text, ',', '.');
    return parse_real(text);
}

std::string Gradebook::filled(const Assignment& assignment, std::span<const StudentResult> students,
                              double scale) const {
    const bool has_comma =
        possible_points() && possible_points_cell().find(',') != std::string::npos;
    const char decimal_mark = has_comma ? ',' : '.';
    Sheet sheet = sheet_;
    for (const StudentResult& student : students) {
        const auto grade = student.grade();
        const auto [first, last] = rows_.equal_range(lower_case(student.submission.id));
        for (auto entry = first; grade && entry != last; ++entry) {
            const std::size_t row = entry->second;
            if (same_name(sheet.cell(row, grade_column_), "EX")) { // Canvas's word for excused
                continue;
            }
            std::string text = points_text(*grade * scale);
            std::ranges::replace(text, '.', decimal_mark);
            sheet.set(row, grade_column_, text);
            if (comments_column_ && sheet.cell(row, *comments_column_).empty()) {
                sheet.set(row, *comments_column_, comment_for(assignment, student));
            }
        }
    }
    return sheet.bytes();
}

} // namespace gpulab::host
