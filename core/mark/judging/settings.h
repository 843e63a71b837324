// All that an exercise's marks depend on, apart from the student's files.
#pragma once

#include "mark/assignment/assignment.h"

namespace gpulab::host {

// Each as a text that changes with it. They are named after the assignment's keys, or else are
// `cases`, `inputs`, `limits`, `speed` and `gpulab`. The points are worked out afresh each time.
Named<std::string> settings_of(const AssignedExercise& exercise);

// A checksum of those. A mark with another is judged again.
std::string suite_sum(const AssignedExercise& exercise);

} // namespace gpulab::host
