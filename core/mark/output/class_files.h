// Presents a class's marks: the sheets, feedback.zip, class.html and the terminal's summary.
#pragma once

#include "mark/copies/copies.h"
#include "mark/grades/regrades.h"

namespace gpulab::host {

std::string marks_csv(const Assignment& assignment, std::span<const StudentResult> students);
// `others` go in too, unless a student's feedback has the same path.
std::string feedback_zip(const Assignment& assignment, std::span<const StudentResult> students,
                         std::span<const ZipEntry> others);
std::string changes_csv(std::span<const Regrade> regrades);
std::string copies_csv(std::span<const LikelyCopy> copies);
// `copies` point into `students`.
std::string class_html(const Assignment& assignment, std::span<const StudentResult> students,
                       std::span<const Regrade> regrades, std::span<const LikelyCopy> copies);
std::string class_view(const Assignment& assignment, std::span<const StudentResult> students,
                       std::span<const Regrade> regrades);

inline bool has_page(const StudentResult& student) {
    return !student.submission.id.empty() && !student.submission.is_only_listed;
}

// The mark's verdict, or "missing" if no file was handed in. Empty if it could not be marked.
std::string verdict_text(const ExerciseResult& result);

} // namespace gpulab::host
