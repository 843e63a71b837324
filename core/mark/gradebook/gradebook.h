// The sheet that a course site exports, and imports again with the grades filled in.
#pragma once

#include "mark/gradebook/roster.h"
#include "mark/grades/students.h"
#include "mark/text/sheet.h"

namespace gpulab::host {

// Titles of columns. An empty one stands for those that the sites use in English.
struct GradebookColumns {
    std::string id{};
    std::string grade{};
    std::string comments{};
};

// This assignment's part of a row.
struct GradebookEntry {
    std::string grade{};
    std::string comment{};
};

using GradebookEntries = std::map<std::string, GradebookEntry>; // by the id in the row

class Gradebook {
public:
    // `title` is the assignment's. Throws UsageError.
    Gradebook(const std::filesystem::path& file, const std::string& title, const Site& site,
              const GradebookColumns& columns);

    const Roster& roster() const { return roster_; }
    // Takes the students' groups from Canvas's export of a group set. Throws UsageError.
    void add_groups(const std::filesystem::path& file);
    // Throws the UsageError for a sheet that has none of the download's students.
    [[noreturn]] void refuse_as_other_class(const Submission& example) const;

    // What the site takes the assignment to be out of. Throws UsageError.
    std::optional<double> possible_points() const;
    std::string grade_text(double grade) const;

    GradebookEntries entries() const;
    // The sheet to import. Where a site would take other cells too, it has only these entries.
    std::string with_entries(const GradebookEntries& entries) const;

private:
    std::size_t require_column(const std::string& title, std::string_view option) const;
    std::size_t find_grade_column(const std::string& title) const;
    std::vector<std::size_t> group_columns() const;
    std::optional<std::size_t> name_column() const;
    std::optional<std::size_t> time_column() const;
    std::string id_in(std::size_t row, std::size_t column) const;
    void read_roster();
    std::optional<std::size_t> possible_points_row() const;
    std::string possible_points_cell() const;
    bool is_imported(std::size_t column) const;

    std::string name_;
    Sheet sheet_;
    const SheetForm& form_;
    std::size_t id_column_ = 0;
    std::size_t grade_column_ = 0;
    std::optional<std::size_t> comments_column_;
    Roster roster_;
};

// The ids and names in the sheet, if it is Canvas's. Throws UsageError.
ClassList canvas_class_list(const std::filesystem::path& file);

} // namespace gpulab::host
