// Presents a class's marks: marks.csv, feedback.zip, class.html and the terminal's summary.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

std::string marks_csv(const Assignment& assignment, std::span<const StudentResult> students);
// `others` go in too, unless a student's feedback has the same path.
std::string feedback_zip(const Assignment& assignment, std::span<const StudentResult> students,
                         std::span<const ZipEntry> others);
std::string class_html(const Assignment& assignment, std::span<const StudentResult> students);
std::string class_view(const Assignment& assignment, std::span<const StudentResult> students);

// The mark's verdict, or "missing" if no file was handed in. Empty if it could not be marked.
std::string verdict_text(const ExerciseResult& result);

} // namespace gpulab::host
