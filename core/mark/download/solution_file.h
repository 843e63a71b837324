// Finds the files in a submission that answer the exercises.
#pragma once

#include "mark/assignment/assignment.h"
#include "mark/download/submission.h"

namespace gpulab::host {

struct SolutionFile {
    ChosenFile chosen{}; // all but its `path_sum`
    bool is_starter = false;
};

// One for each exercise. A file counts for several only if the assignment gives them one name.
std::vector<SolutionFile> find_solutions(const Submission& submission,
                                         const Assignment& assignment);

// The same for the exercise that is this whole program.
SolutionFile find_program_files(const Submission& submission, const Assignment& assignment,
                                const std::string& name, const Program& program);

} // namespace gpulab::host
