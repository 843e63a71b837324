// What goes into each student's cells of the gradebook. What the instructor typed there stays.
#pragma once

#include "mark/gradebook/gradebook.h"

namespace gpulab::host {

// What a marking leaves for the next to tell gpulab's own grades from the instructor's.
struct CellHistory {
    // What the site may hold if nobody edits it: the exported grade, and those written since.
    std::vector<std::string> known{};
    std::string written{};
    std::string by_hand{};
    std::string exported_comment{};
};

using CellHistories = std::map<std::string, CellHistory>; // by the id in the row

struct EarlierCells {
    bool is_resumed = false;
    CellHistories histories{};
    GradebookEntries in_out{}; // of the sheet in --out, as it is now
};

// Sets each student's `cell_by_hand`, brings the histories up to date, and adds remarks to the
// assignment on the grades that were kept or replaced.
GradebookEntries choose_entries(const Gradebook& gradebook, Assignment& assignment,
                                std::span<StudentResult> students, EarlierCells& earlier);

} // namespace gpulab::host
