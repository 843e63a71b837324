// Students whose solutions are too alike for chance. This never changes a grade.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

struct LikelyCopy {
    const StudentResult* first;
    const StudentResult* second;
    double similarity; // the highest of their exercises; 1 is all
    std::vector<std::string> exercises;
};

// The most alike come first. One member stands for a group. Throws MachineError or Interrupted.
std::vector<LikelyCopy> find_copies(const Assignment& assignment,
                                    std::span<const StudentResult> students);

} // namespace gpulab::host
