// The zip file that Gradescope takes as an autograder, and the results that it reads back.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

// Of the 768 MB that Gradescope gives by default. Past those, it would stop the whole autograder.
inline constexpr std::uint64_t gradescope_memory = 640 << 20;

struct Autograder {
    std::string zip;
    std::vector<std::string> too_new; // files that need a later system than Ubuntu 22.04
};

// It holds this gpulab, and the libraries that it loads. Throws UsageError or MachineError.
Autograder pack_autograder(const std::filesystem::path& assignment_file,
                           const Assignment& assignment);

// Reads from Gradescope's submission_metadata.json who handed the work in and when, and works out
// the penalty. Throws UsageError.
void apply_gradescope_deadline(const std::filesystem::path& metadata, Assignment& assignment,
                               StudentResult& student);

std::string gradescope_results(const Assignment& assignment, const StudentResult& student);

} // namespace gpulab::host
