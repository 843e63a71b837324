// What a marking leaves in --out, so that --resume can go on with a download that lacks students.
#pragma once

#include "mark/gradebook/entries.h"

namespace gpulab::host {

struct SheetOptions {
    GradebookColumns columns{};
    bool scales = true;
};

struct EarlierMarking {
    Site site = Site::plain;
    std::optional<std::filesystem::path> sheet{}; // as the site exported it
    SheetOptions sheet_options{};
    std::vector<Submission> students{};     // without their files
    Named<double> grades_by_hand{};         // typed into marks.csv, by id
    std::vector<ZipEntry> other_feedback{}; // that belongs to none of those students
    EarlierCells cells{};
};

// Empty if the folder has no marks yet. Throws UsageError.
EarlierMarking read_earlier_marking(const std::filesystem::path& out);

// Gives each submission what its student handed in earlier, and adds those who are missing now.
void add_earlier_students(std::vector<Submission>& submissions, std::vector<Submission> earlier);

// Adds a remark to the assignment for each.
void keep_grades_by_hand(const Named<double>& grades, Assignment& assignment,
                         std::span<StudentResult> students);

// Both throw MachineError. The sheet comes first, as it may be the gradebook.csv of a release that
// kept no copy.
void keep_exported_sheet(const std::filesystem::path& out, const EarlierMarking& now);
void save_for_resuming(const std::filesystem::path& out, const EarlierMarking& now,
                       const Assignment& assignment, std::span<const StudentResult> students);

} // namespace gpulab::host
