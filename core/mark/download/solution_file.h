// Finds the files in a submission that answer the exercises.
#pragma once

#include "check/sources.h"
#include "mark/assignment/assignment.h"
#include "mark/download/submission.h"

namespace gpulab::host {

struct SolutionFile {
    std::optional<Sources> sources{};
    ChosenFile chosen{}; // all but its `path_sum`
    bool is_starter = false;
};

// One for each exercise. A file counts for several only if the assignment gives them one name.
std::vector<SolutionFile> find_solutions(const Submission& submission,
                                         const Assignment& assignment);

// The exercise's starter, without spacing.
std::string starter_code(const AssignedExercise& exercise);

} // namespace gpulab::host
