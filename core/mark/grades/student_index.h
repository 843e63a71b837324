// Finds the student whom an instructor means.
#pragma once

#include "mark/grades/students.h"
#include "mark/text/spelling.h"

namespace gpulab::host {

class StudentIndex {
public:
    explicit StudentIndex(std::span<const StudentResult> students);

    // The positions of those with this id in the download; or else with this id or address in the
    // gradebook; or else with this name. `name` may tell two with one id apart.
    std::set<std::size_t> find(std::string_view id, std::string_view name = "") const;

private:
    NameIndex ids_;
    NameIndex listed_ids_;
    NameIndex names_{NameIndex::as_words};
};

} // namespace gpulab::host
