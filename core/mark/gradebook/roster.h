// Which student in the gradebook each submission belongs to.
#pragma once

#include "mark/download/download.h"

namespace gpulab::host {

// A row of the gradebook.
struct ListedStudent {
    std::string id;
    std::string name{};
    std::vector<std::string> other_ids{};
    std::vector<std::string> groups{}; // the cells that may name the student's group
    std::string status{};              // of the submission, in Moodle's words
    std::vector<std::string> times{};  // of the submission, as in Arrival
    std::size_t row = 0;
};

using Roster = std::vector<ListedStudent>;

// Puts a submission for each member in the place of a group's.
void share_among_groups(const Roster& roster, Download& download);

// Sets each `listed_id` that only one student fits.
void find_in_roster(const Roster& roster, const Site& site, std::span<Submission> submissions);

// Takes names, lateness and drafts from the roster, and adds those who have no submission. Where a
// grade could be either of two students', both get a problem. False if no submission fits a row.
bool complete_class(const Roster& roster, Download& download);

} // namespace gpulab::host
