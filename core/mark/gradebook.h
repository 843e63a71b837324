// The sheet that a course site exports, and imports again with the grades filled in.
#pragma once

#include "common/names.h"
#include "mark/download.h"
#include "mark/sheet.h"
#include "mark/students.h"

namespace gpulab::host {

// Titles of columns. An empty one stands for those that Canvas and Moodle use in English.
struct GradebookColumns {
    std::string id{};
    std::string grade{};
    std::string comments{};
};

class Gradebook {
public:
    // `title` is the assignment's. Throws UsageError.
    Gradebook(const std::filesystem::path& file, const std::string& title, Site site,
              const GradebookColumns& columns);

    // Takes each student's name and lateness from the sheet, and adds those who handed in nothing.
    // Throws UsageError if the sheet has none of the download's students.
    void add_students(Download& download);
    bool has_student(const std::string& id) const { return rows_.contains(lower_case(id)); }

    // What the site takes the assignment to be out of.
    std::optional<double> possible_points() const;

    // The whole sheet. Grades are multiplied by `scale`.
    std::string filled(const Assignment& assignment, std::span<const StudentResult> students,
                       double scale) const;

private:
    std::optional<std::size_t> find_column(std::initializer_list<std::string_view> titles) const;
    std::size_t require_column(const std::string& title, std::string_view option) const;
    std::size_t find_grade_column(const std::string& title) const;
    std::string possible_points_cell() const;
    std::string id_in(std::size_t row) const;
    void share_among_groups(std::vector<Submission>& submissions) const;

    std::string name_;
    Sheet sheet_;
    Site site_;
    std::size_t id_column_ = 0;
    std::size_t grade_column_ = 0;
    std::optional<std::size_t> comments_column_;
    std::multimap<std::string, std::size_t> rows_; // by id in lower case
};

} // namespace gpulab::host
