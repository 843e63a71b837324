// Finds the file in a submission that answers an exercise.
#pragma once

#include "check/sources.h"
#include "mark/assignment.h"
#include "mark/submission.h"

namespace gpulab::host {

// With neither, the student handed in no file for the exercise.
struct SolutionFile {
    std::optional<Sources> sources{};
    std::string problem{}; // why a person has to look
};

SolutionFile find_solution(const Submission& submission, const Assignment& assignment,
                           const AssignedExercise& exercise);

// The exercise's starter, without spacing.
std::string starter_code(const AssignedExercise& exercise);

// C++ source with no comments, and no white space outside its string literals.
std::string without_spacing(std::string_view source);

} // namespace gpulab::host
