// Whose grade differs from the last run's, and why.
#pragma once

#include "mark/grades/students.h"

namespace gpulab::host {

struct ExerciseRecord {
    std::string file{};
    std::string code_sum{};
    std::optional<double> points{};
    std::vector<std::string> cases{};  // their titles
    std::vector<std::string> failed{}; // the same
    Named<std::string> settings{};     // with `points` among them
};

// What one run gave a student, for the next to compare.
struct GradeRecord {
    std::optional<double> grade{};
    std::optional<double> written{}; // what marks.csv holds unless someone edits it
    std::string problem{};
    std::map<std::string, ExerciseRecord> exercises{};
    double penalty = 0;
    double by_hand = 0;  // with any correction
    bool is_set = false; // the instructor gave the whole grade
    bool awaits_time = false;
    bool awaits_points = false;
};

using GradeRecords = std::map<std::string, GradeRecord>; // by id

struct Regrade {
    std::string when{}; // in UTC
    std::string student{};
    std::string id{};
    std::optional<double> before{};
    std::optional<double> after{};
    // Of file, cases, limits, points, late, by_hand and gpulab.
    std::set<std::string> causes{};
    std::string why{};
};

// Brings the records up to date. A student whom the machine has failed keeps the old one, so that
// the run which finishes the work is compared with the last that did.
std::vector<Regrade> find_regrades(const Assignment& assignment,
                                   std::span<const StudentResult> students, GradeRecords& records);

} // namespace gpulab::host
