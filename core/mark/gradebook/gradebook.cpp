#include "mark/gradebook/gradebook.h"

#include "common/errors.h"
#include "common/names.h"
#include "mark/text/spelling.h"
#include "mark/text/written_time.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// Canvas adds a number to the assignment's title, "Week 3 (4711)", and others add its points.
bool is_title_of(std::string_view heading, std::string_view title, const SheetForm& form) {
    const std::size_t end =
        form.after_name.empty() ? heading.size() : lower_case(heading).find(form.after_name);
    return could_be_same(trim(heading.substr(0, end)), title) ||
           could_be_same(trim(without_bracketed_number(heading)), title);
}

std::string word_after(const std::string& heading, std::string_view label) {
    const std::size_t at = label.empty() ? std::string::npos : lower_case(heading).find(label);
    const std::string rest = at == std::string::npos ? "" : heading.substr(at + label.size());
    return rest.substr(0, rest.find_first_of(" ]>"));
}

std::string listed_name(const Sheet& sheet, std::size_t row, std::optional<std::size_t> column) {
    const auto first = sheet.find_column({"First Name", "FirstName"});
    const auto last = sheet.find_column({"Last Name", "LastName"});
    return column ? sheet.cell(row, *column)
           : first && last
               ? std::string(trim(sheet.cell(row, *first) + ' ' + sheet.cell(row, *last)))
               : "";
}

} // namespace

Gradebook::Gradebook(const std::filesystem::path& file, const std::string& title, const Site& site,
                     const GradebookColumns& columns)
    : name_(file), sheet_(file), form_(form_of(sheet_, site)) {
    const auto usual_id =
        sheet_.find_column({(&site == &plain_folders ? form_ : site.sheet).id_title, "ID",
                            "Identifier", "Username", "github_username", "OrgDefinedId"});
    id_column_ = columns.id.empty() && usual_id
                     ? *usual_id
                     : require_column(columns.id.empty() ? "ID" : columns.id, "id-column");
    grade_column_ = columns.grade.empty() ? find_grade_column(title)
                                          : require_column(columns.grade, "grade-column");
    comments_column_ = columns.comments.empty()
                           ? sheet_.find_column({"Feedback comments"})
                           : require_column(columns.comments, "comments-column");
    if (grade_column_ == id_column_ || comments_column_ == id_column_ ||
        comments_column_ == grade_column_) {
        throw UsageError(name_ + ": the ids, the grades and the comments need a column each");
    }
    read_roster();
}

std::size_t Gradebook::require_column(const std::string& title, std::string_view option) const {
    if (const auto column = sheet_.find_column({title})) {
        return *column;
    }
    throw UsageError(fmt::format("{} has no column {}, so name one with --{}{}", name_,
                                 in_quotes(title), option, suggestion(title, sheet_.titles())));
}

std::size_t Gradebook::find_grade_column(const std::string& title) const {
    std::vector<std::string> fitting = sheet_.titles();
    std::erase_if(fitting,
                  [&](const std::string& heading) { return !is_title_of(heading, title, form_); });
    if (fitting.size() > 1) {
        throw UsageError(fmt::format("{} has several columns for {}; name {} with --grade-column",
                                     name_, in_quotes(title), join_words(fitting)));
    }
    // In Canvas's sheet, a column of this name would be another assignment's.
    const bool has_moodles = sheet_.find_column({"Grade"}) && !sheet_.find_column({"SIS Login ID"});
    return require_column(!fitting.empty() ? fitting[0]
                          : has_moodles    ? "Grade"
                                           : title,
                          "grade-column");
}

// In any language, Moodle has the names in the second column.
std::optional<std::size_t> Gradebook::name_column() const {
    const auto titled = sheet_.find_column({"Student", "Full name"});
    const bool is_translated = form_.is_worksheet && !sheet_.find_column({"Identifier"}) &&
                               id_column_ == 0 && grade_column_ > 2;
    return !titled && is_translated ? std::optional<std::size_t>(1) : titled;
}

// Moodle translates the title, and Brightspace takes it from the instructor.
std::vector<std::size_t> Gradebook::group_columns() const {
    if (const auto column = sheet_.find_column({"Group", "Groups", "Team", "group_name"})) {
        return *column == grade_column_ ? std::vector<std::size_t>() : std::vector{*column};
    }
    std::vector<std::size_t> columns;
    const std::vector<std::string> titles = sheet_.titles();
    for (std::size_t column = 0; column < grade_column_; ++column) {
        const bool is_known =
            matches_pattern("* Grade*", titles[column]) ||
            is_one_of(titles[column], {"OrgDefinedId", "Username", "Last Name", "First Name",
                                       "Email", "Email address", "ID number", "Status"});
        if (!is_known && (form_.has_own_group_titles ||
                          (form_.is_worksheet && column > name_column().value_or(1)))) {
            columns.push_back(column);
        }
    }
    return columns;
}

// Under a translated title, it is still the first column of times after the grades.
std::optional<std::size_t> Gradebook::time_column() const {
    if (!form_.is_worksheet || sheet_.find_column({"Identifier"})) {
        return sheet_.find_column({"Last modified (submission)"});
    }
    for (std::size_t column = grade_column_ + 1; column < sheet_.titles().size(); ++column) {
        for (std::size_t row = 1; row < sheet_.rows(); ++row) {
            if (!read_written_time(sheet_.cell(row, column)).empty()) {
                return column;
            }
        }
    }
    return std::nullopt;
}

std::string Gradebook::id_in(std::size_t row, std::size_t column) const {
    const std::string cell = sheet_.cell(row, column);
    // Moodle writes "Participant 123", with the word in the site's language.
    if (form_.is_worksheet && column == id_column_) {
        return cell.substr(cell.find_last_not_of("0123456789") + 1);
    }
    // Brightspace and spreadsheets keep a number's zeros with these.
    if (cell.starts_with("=\"") && cell.ends_with('"')) {
        return cell.substr(2, cell.size() - 3);
    }
    return cell.substr(cell.find_first_of("#'") == 0 ? 1 : 0);
}

void Gradebook::read_roster() {
    const auto status = sheet_.find_column({"Status", "Statut", "Estado", "Estat", "Stato", "Stav",
                                            "Stan", "Tila", "Durum", "Статус", "Κατάσταση",
                                            "الحالة", "ステータス", "状态", "狀態", "상태"});
    const auto names = name_column();
    const auto times = time_column();
    const std::vector<std::size_t> groups = group_columns();
    std::vector<std::size_t> other_ids{id_column_};
    for (const char* title :
         {"OrgDefinedId", "Username", "SIS Login ID", "Email", "Email address"}) {
        if (const auto column = sheet_.find_column({title})) {
            other_ids.push_back(*column);
        }
    }
    for (std::size_t row = 1; row < sheet_.rows(); ++row) {
        ListedStudent student{.id = id_in(row, id_column_),
                              .name = listed_name(sheet_, row, names),
                              .status = status ? sheet_.cell(row, *status) : "",
                              .times = read_written_time(times ? sheet_.cell(row, *times) : ""),
                              .row = row};
        for (const std::size_t column : other_ids) {
            student.other_ids.push_back(id_in(row, column));
        }
        for (const std::size_t column : groups) {
            student.groups.push_back(sheet_.cell(row, column));
        }
        std::erase(student.groups, "");
        if (!student.id.empty()) { // unlike Canvas's row of the points possible
            roster_.push_back(std::move(student));
        }
    }
}

void Gradebook::add_groups(const std::filesystem::path& file) {
    const Sheet groups(file);
    const auto id = groups.find_column({"canvas_user_id", "ID", "Username"});
    const auto group = groups.find_column({"group_name", "Group"});
    if (!id || !group) {
        throw UsageError(file.string() + " needs the columns canvas_user_id and group_name, as "
                                         "in Canvas's export of a group set");
    }
    NameIndex ids;
    for (std::size_t i = 0; i < roster_.size(); ++i) {
        ids.add(roster_[i].id, i);
    }
    for (std::size_t row = 1; row < groups.rows(); ++row) {
        for (const std::size_t i : ids.find(groups.cell(row, *id))) {
            roster_[i].groups.push_back(groups.cell(row, *group));
        }
    }
}

void Gradebook::refuse_as_other_class(const Submission& example) const {
    throw UsageError(
        !form_.matching_advice.empty()
            ? fmt::format("{} has none of the download's students, such as {}; {}", name_,
                          in_quotes(readable(example.student)), form_.matching_advice)
            : fmt::format("the column {} of {} has none of the download's students, such as {}; "
                          "is it this course's sheet? --id-column names another column",
                          in_quotes(sheet_.cell(0, id_column_)), name_,
                          in_quotes(readable(example.id))));
}

std::optional<std::size_t> Gradebook::possible_points_row() const {
    const std::size_t label_column = sheet_.find_column({"Student"}).value_or(0);
    for (std::size_t row = 1; row < sheet_.rows(); ++row) {
        if (could_be_same(sheet_.cell(row, label_column), "Points Possible")) {
            return row;
        }
    }
    return std::nullopt;
}

std::string Gradebook::possible_points_cell() const {
    const std::string heading = sheet_.cell(0, grade_column_);
    std::string cell = word_after(heading, form_.before_maximum);
    if (!cell.empty()) {
        // In "1,000", the comma is not a decimal mark.
        return matches_pattern("*,???", cell) ? cell + ".00" : cell;
    }
    if (const auto row = possible_points_row()) {
        return sheet_.cell(*row, grade_column_);
    }
    auto column = sheet_.find_column({"Maximum Grade"});
    // Under a translated title it still follows the grade, and is the same in every row.
    if (!column && form_.is_worksheet && !roster_.empty() &&
        number_in_cell(sheet_.cell(roster_[0].row, grade_column_ + 1)) &&
        std::ranges::all_of(roster_, [&](const ListedStudent& student) {
            return sheet_.cell(student.row, id_column_) != student.id &&
                   sheet_.cell(student.row, grade_column_ + 1) ==
                       sheet_.cell(roster_[0].row, grade_column_ + 1);
        })) {
        column = grade_column_ + 1;
    }
    for (std::size_t i = 0; column && cell.empty() && i < roster_.size(); ++i) {
        cell = sheet_.cell(roster_[i].row, *column);
    }
    return cell;
}

std::optional<double> Gradebook::possible_points() const {
    const std::string cell = possible_points_cell();
    const auto points = number_in_cell(cell);
    if (!points && !cell.empty()) {
        throw UsageError(fmt::format("{} gives {} as the most points, which is not a number; mend "
                                     "it, or add --no-scale",
                                     name_, in_quotes(cell)));
    }
    return points > 0 ? points : std::nullopt;
}

std::string Gradebook::grade_text(double grade) const {
    const std::string maximum = possible_points_cell();
    const std::size_t mark = maximum.find_last_of(",.");
    std::string text = points_text(grade);
    if (mark != std::string::npos && number_in_cell(maximum)) {
        std::ranges::replace(text, '.', maximum[mark]);
    }
    return text;
}

GradebookEntries Gradebook::entries() const {
    GradebookEntries entries;
    for (const ListedStudent& student : roster_) {
        entries.emplace(
            student.id,
            GradebookEntry{sheet_.cell(student.row, grade_column_),
                           comments_column_ ? sheet_.cell(student.row, *comments_column_) : ""});
    }
    return entries;
}

bool Gradebook::is_imported(std::size_t column) const {
    return column == id_column_ || column == grade_column_ || column == comments_column_ ||
           form_.is_imported == nullptr || form_.is_imported(sheet_.cell(0, column));
}

// An import sets every cell that it holds, so an old or empty one would undo a grade entered since
// the export. Moodle's sheet is for one assignment, and its import guards against that itself.
std::string Gradebook::with_entries(const GradebookEntries& entries) const {
    Sheet sheet = sheet_;
    for (std::size_t column = 0; column < sheet.titles().size(); ++column) {
        if (!is_imported(column)) {
            sheet.leave_out_column(column);
        }
    }
    const auto set = [&](std::size_t row, std::size_t column, const std::string& text) {
        if (sheet.cell(row, column) != text) {
            sheet.set(row, column, text);
        }
    };
    for (const ListedStudent& student : roster_) {
        if (const auto entry = entries.find(student.id); entry != entries.end()) {
            set(student.row, grade_column_, entry->second.grade);
            if (comments_column_) {
                set(student.row, *comments_column_, entry->second.comment);
            }
        } else if (form_.is_imported != nullptr) {
            sheet.leave_out_row(student.row);
        }
    }
    return sheet.bytes();
}

ClassList canvas_class_list(const std::filesystem::path& file) {
    const Sheet sheet(file);
    const auto id = sheet.find_column({"ID"});
    const auto name = sheet.find_column({"Student"});
    ClassList listed;
    for (std::size_t row = 1; id && row < sheet.rows(); ++row) {
        listed.emplace(sheet.cell(row, *id), listed_name(sheet, row, name));
    }
    return listed;
}

} // namespace gpulab::host
