// The instructor's sheet of points, corrections and comments. gpulab reads it and never changes it.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

// Gives each student their row, and the assignment a remark for each column that is not read.
// Throws a UsageError that lists every mistake.
void read_by_hand(const std::filesystem::path& file, Assignment& assignment,
                  std::span<StudentResult> students);

// A sheet to fill in, with a row for each student.
std::string blank_by_hand_sheet(const Assignment& assignment,
                                std::span<const StudentResult> students);

// Takes the final grade from those who have points still to get.
void await_points_by_hand(const std::filesystem::path& file, Assignment& assignment,
                          std::span<StudentResult> students);

} // namespace gpulab::host
