// How late each student's work is, and what that costs.
#pragma once

#include "mark/grades/students.h"
#include "mark/sites/site.h"

namespace gpulab::host {

// Throws UsageError for an extension that fits several students, or none of a `whole_class`.
// Otherwise one that fits nobody gets a remark.
void give_extensions(Assignment& assignment, std::span<StudentResult> students, bool whole_class);

// Where days cost points and the time is not known, the student gets no final grade, and a remark
// says what to supply. `sheet` is the instructor's.
void apply_deadline(Assignment& assignment, std::span<StudentResult> students,
                    const std::filesystem::path& sheet, const Site& site);

} // namespace gpulab::host
