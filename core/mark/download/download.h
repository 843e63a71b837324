// Splits a course site's download among its students.
#pragma once

#include "mark/download/submission.h"
#include "mark/sites/site.h"

namespace gpulab::host {

struct Download {
    const Site* site = &plain_folders;
    // What belongs to no student is among them, with that as its problem.
    std::vector<Submission> submissions{};
};

// What helps to read a name that could be split in two ways.
struct NameHints {
    std::string title{}; // of the assignment
    ClassList listed{};
};

// `file_names` are those that the assignment asks for. `out` is passed over if it lies inside.
// Throws UsageError.
Download read_download(const std::filesystem::path& path, std::span<const std::string> file_names,
                       const std::filesystem::path& out, const NameHints& hints = {});

// A folder, an archive or a file that is all one student's. Throws UsageError.
Submission read_one_submission(const std::filesystem::path& path,
                               std::span<const std::string> file_names);

} // namespace gpulab::host
