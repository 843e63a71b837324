// Joins what a student handed in now with what an earlier marking kept.
#pragma once

#include "mark/download/solution_file.h"

namespace gpulab::host {

inline constexpr const char* lacks_files =
    "--resume goes on, with a download that has this student";

// `found` has what this download holds for each exercise. Also settles when each file came in.
void keep_earlier_files(const Submission& submission, const Assignment& assignment,
                        std::vector<SolutionFile>& found);

} // namespace gpulab::host
