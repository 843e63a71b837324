// What a student reads. It names no hidden case, and no other student.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

// "7 of 10 points", or why there is no grade.
std::string grade_line(const Assignment& assignment, const StudentResult& student);

// The points by hand, the penalty for lateness and any correction, where there are such.
std::vector<PointsPart> other_parts(const Assignment& assignment, const StudentResult& student);

std::string exercise_feedback(const AssignedExercise& exercise, const ExerciseResult& result);

// A group's members all read one text, so with `only_tests` it has nothing that one alone got.
std::string student_feedback(const Assignment& assignment, const StudentResult& student,
                             bool only_tests = false);

// The student's code with the findings beside their lines, and the points.
std::string student_html(const Assignment& assignment, const StudentResult& student);

// Where that page goes, below --out.
std::string page_path(const StudentResult& student);

} // namespace gpulab::host
