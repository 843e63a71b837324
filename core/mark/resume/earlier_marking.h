// What a marking leaves in --out, so that --resume can go on with a download that lacks students.
#pragma once

#include "mark/gradebook/entries.h"
#include "mark/grades/regrades.h"

namespace gpulab::host {

struct SheetOptions {
    GradebookColumns columns{};
    bool scales = true;
};

struct EarlierMarking {
    const Site* site = &plain_folders;
    std::optional<std::filesystem::path> sheet{}; // as the site exported it
    SheetOptions sheet_options{};
    std::vector<Submission> students{};     // with only the files that count
    Named<double> typed_grades{};           // in marks.csv, by id
    std::vector<ZipEntry> other_feedback{}; // that belongs to none of those students
    EarlierCells cells{};
    std::string by_hand_sheet{}; // if it is not the one in --out
    GradeRecords grades{};
    std::vector<Regrade> regrades{}; // of all runs
};

// Empty if the folder has no marks yet. Throws UsageError.
EarlierMarking read_earlier_marking(const std::filesystem::path& out);

// Gives each submission what its student handed in earlier, and adds those who are missing now.
void add_earlier_students(std::vector<Submission>& submissions, std::vector<Submission> earlier);

// Adds a remark to the assignment for each.
void keep_typed_grades(const Named<double>& grades, Assignment& assignment,
                       std::span<StudentResult> students);

// Both throw MachineError. The sheet comes first, as it may be the gradebook.csv in `out`.
void keep_exported_sheet(const std::filesystem::path& out, const EarlierMarking& now);
void save_for_resuming(const std::filesystem::path& out, const EarlierMarking& now,
                       const Assignment& assignment, std::span<const StudentResult> students);

} // namespace gpulab::host
