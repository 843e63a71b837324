// Turns a mark into points. docs/marking.md gives the rules.
#pragma once

#include "mark/assignment/assignment.h"

namespace gpulab::host {

struct PointsPart {
    std::string name; // such as "cases", "hidden cases", "clean", "limits" or "speed"
    double earned = 0;
    double possible = 0;
    std::string reason{};       // for the student, so it names no hidden case
    bool is_met = false;        // in full, even if it is worth no points
    bool is_adjustment = false; // a penalty or a correction, which has no `possible`
};

// "n=1000,block=48", or "the defaults".
std::string title_of(const MarkedCase& one);

// The first error or warning that costs the points for `clean`, or null.
const Finding* first_flaw(const MarkedCase& one);

bool earns_its_share(const MarkedCase& one, const Points& points);

// A mark with no cases earns nothing. The parts are rounded, so they add up as they are shown.
std::vector<PointsPart> points_of(const AssignedExercise& exercise, const Mark& mark);

double earned_points(std::span<const PointsPart> parts);

double in_hundredths(double points);

// "7.69": to two decimal places, without trailing zeros.
std::string points_text(double points);

} // namespace gpulab::host
