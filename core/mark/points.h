// Turns a mark into points. docs/marking.md gives the rules.
#pragma once

#include "mark/assignment.h"

namespace gpulab::host {

struct PointsPart {
    std::string name; // "cases", "hidden cases", "clean", "limits" or "speed"
    double earned = 0;
    double possible = 0;
    std::string reason{}; // for the student, so it names no hidden case
};

// A mark with no cases earns nothing.
std::vector<PointsPart> points_of(const AssignedExercise& exercise, const Mark& mark);

double earned_points(std::span<const PointsPart> parts);

// "7.69": to two decimal places, without trailing zeros.
std::string points_text(double points);

} // namespace gpulab::host
