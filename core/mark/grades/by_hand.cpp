#include "mark/grades/by_hand.h"

#include "common/errors.h"
#include "common/names.h"
#include "common/text.h"
#include "mark/grades/student_index.h"
#include "mark/text/sheet.h"
#include "report/reports.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace gpulab::host {

namespace {

class ByHandReader {
public:
    ByHandReader(const std::filesystem::path& file, Assignment& assignment)
        : sheet_(file), assignment_(assignment), source_(mistakes_.source(file)) {
        read_titles();
    }

    void read(std::span<StudentResult> students) {
        const StudentIndex index(students);
        std::map<std::size_t, std::size_t> rows; // by student
        for (std::size_t row = title_row_ + 1; row < sheet_.rows(); ++row) {
            ByHand entries = read_row(row);
            if (entries == ByHand()) {
                continue;
            }
            const std::string id = cell(row, "id");
            const auto found =
                index.find(id.empty() ? cell(row, "student") : id, cell(row, "student"));
            if (found.size() != 1) {
                refuse(row, "id",
                       found.empty() ? "is no student's id in marks.csv" : "fits several students");
            } else if (const auto [first, is_new] = rows.emplace(*found.begin(), row); !is_new) {
                refuse(row, "id", fmt::format("has entries in row {} too", first->second + 1));
            } else {
                students[*found.begin()].by_hand = std::move(entries);
            }
        }
        mistakes_.throw_if_any();
    }

private:
    // Rows and columns count from 1, as in a spreadsheet.
    Place place(std::size_t row, std::size_t column) const {
        return {source_.source, static_cast<int>(row + 1), static_cast<int>(column + 1)};
    }

    bool has_cell(std::size_t row, std::string_view text) const {
        for (std::size_t column = 0; column < sheet_.columns(row); ++column) {
            if (could_be_same(sheet_.cell(row, column), text)) {
                return true;
            }
        }
        return false;
    }

    void read_titles() {
        std::vector<std::string> known = keys_of(assignment_.by_hand);
        known.insert(known.end(), by_hand_columns.begin(), by_hand_columns.end());
        std::size_t width = 0;
        for (std::size_t row = sheet_.rows(); row-- > 0;) {
            title_row_ = has_cell(row, "id") ? row : title_row_;
            width = std::max(width, sheet_.columns(row));
        }
        if (!has_cell(title_row_, "id")) {
            mistakes_.stop(place(0, 0), "the sheet needs a column 'id', with the ids of marks.csv");
        }
        for (std::size_t column = 0; column < width; ++column) {
            const std::string title = sheet_.cell(title_row_, column);
            const auto name = std::ranges::find_if(known, [&](const std::string& one) {
                return could_be_same(boost::replace_all_copy(title, " ", "_"),
                                     boost::replace_all_copy(one, " ", "_"));
            });
            if (name != known.end() && !columns_.emplace(*name, column).second) {
                mistakes_.add(place(title_row_, column),
                              fmt::format("there are two columns {}", in_quotes(title)));
            }
            if (name == known.end()) {
                note_unread(column, suggestion(title, known));
            }
        }
    }

    // What is under a mistyped title, or under none, must not be passed over.
    void note_unread(std::size_t column, const std::string& hint) {
        const std::string title = sheet_.cell(title_row_, column);
        std::size_t row = title_row_ + 1;
        while (row < sheet_.rows() && sheet_.cell(row, column).empty()) {
            ++row;
        }
        if (row == sheet_.rows()) {
            return;
        }
        if (title.empty()) {
            mistakes_.add(place(row, column),
                          "this cell has no title above it; a text with a comma needs quotes");
        } else if (hint.ends_with('?')) {
            mistakes_.add(place(title_row_, column),
                          fmt::format("there is no column {}{}", in_quotes(title), hint));
        } else {
            assignment_.remarks.push_back(
                fmt::format("the column {} of {} does not count, as by_hand does not name it",
                            in_quotes(readable(title, sheet_code_page)), source_.source));
        }
    }

    std::string cell(std::size_t row, const std::string& title) const {
        const auto column = columns_.find(title);
        return column == columns_.end() ? ""
                                        : without_formula_guard(sheet_.cell(row, column->second));
    }

    void refuse(std::size_t row, const std::string& title, std::string_view fault) {
        mistakes_.add(
            place(row, columns_.at(title)),
            fmt::format("{} in the column {} {}", in_quotes(cell(row, title)), title, fault));
    }

    std::optional<double> number(std::size_t row, const std::string& title, double least,
                                 double most) {
        const std::string text = boost::replace_all_copy(cell(row, title), "\u2212", "-");
        const auto value = number_in_cell(text);
        if (!text.empty() && !(value >= least && value <= most)) {
            refuse(row, title,
                   fmt::format("is not a number from {} to {}", points_text(least),
                               points_text(most)));
        }
        return value;
    }

    ByHand read_row(std::size_t row) {
        ByHand entries;
        for (const auto& [name, possible] : assignment_.by_hand) {
            if (const auto points = number(row, name, 0, possible)) {
                entries.points[name] = in_hundredths(*points);
            }
        }
        const double possible = assignment_.possible_points();
        entries.correction = number(row, "correction", -possible, possible).value_or(0);
        entries.grade = number(row, "grade", 0, 2 * possible);
        entries.comment = clean_text(readable(cell(row, "comment"), sheet_code_page));
        boost::replace_all(entries.comment, "\r\n", "\n");
        try {
            const std::string time = cell(row, "handed_in");
            entries.times = read_arrival_times(time, assignment_.deadline.time_zone);
            if (!time.empty() && entries.times.empty()) {
                refuse(row, "handed_in", "is not a time such as 2026-10-03 14:30");
            }
        } catch (const UsageError& error) {
            refuse(row, "handed_in", fmt::format("cannot be used: {}", error.what()));
        }
        return entries;
    }

    Sheet sheet_;
    Assignment& assignment_;
    Mistakes mistakes_;
    Place source_;
    std::size_t title_row_ = 0;
    std::map<std::string, std::size_t> columns_;
};

} // namespace

void read_by_hand(const std::filesystem::path& file, Assignment& assignment,
                  std::span<StudentResult> students) {
    ByHandReader(file, assignment).read(students);
}

std::string blank_by_hand_sheet(const Assignment& assignment,
                                std::span<const StudentResult> students) {
    std::vector<std::string> row(by_hand_columns.begin(), by_hand_columns.end());
    const std::vector<std::string> parts = keys_of(assignment.by_hand);
    row.insert(row.begin() + 2, parts.begin(), parts.end());
    std::string csv = csv_line({row.begin(), row.end()});
    for (const StudentResult& student : students) {
        std::ranges::fill(row, "");
        row[0] = student.submission.id;
        row[1] = student.submission.student;
        csv += row[0].empty() ? "" : csv_line({row.begin(), row.end()});
    }
    return csv;
}

void await_points_by_hand(const std::filesystem::path& file, Assignment& assignment,
                          std::span<StudentResult> students) {
    std::size_t waiting = 0;
    for (StudentResult& student : students) {
        std::vector<std::string> open = keys_of(assignment.by_hand);
        std::erase_if(
            open, [&](const std::string& name) { return student.by_hand.points.contains(name); });
        if (!open.empty() && student.tested_grade() && !student.by_hand.grade) {
            student.add_problem(StudentResult::State::awaits_instructor,
                                "awaits points for " + join_words(open, "and"));
            ++waiting;
        }
    }
    if (waiting > 0) {
        assignment.remarks.push_back(
            fmt::format("{} of the students await points by hand. Give those in {}, adding a row "
                        "for any id that it lacks, and repeat with --resume",
                        waiting, file.string()));
    }
}

} // namespace gpulab::host
