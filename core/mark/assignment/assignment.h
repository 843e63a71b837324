// An assignment file, checked, with a suite for each of its exercises.
#pragma once

#include "mark/assignment/clock.h"
#include "mark/assignment/program.h"

namespace gpulab::host {

// An absent part is not given apart: without `clean`, a race fails its case as a wrong answer does.
struct Points {
    double answers = 0;
    std::optional<double> clean{};
    std::optional<double> limits{};
    std::optional<double> speed{};

    double sum() const {
        return answers + clean.value_or(0) + limits.value_or(0) + speed.value_or(0);
    }
};

struct AssignedExercise {
    Suite suite;
    std::string file; // that students are asked to hand in; for a program, the first
    Points points{};
    std::string speed_against{};      // a variant or the reference, if there are points for speed
    std::optional<Program> program{}; // in place of a lab's exercise

    const std::string& lab() const { return suite.edge_cases.front().lab; }
    // What students were given to start from, by path.
    const Named<std::string>& handout() const {
        return program ? program->handout : suite.work.catalog.lab(lab()).files;
    }
};

// Its times are on the site's clock.
struct Deadline {
    std::optional<ClockTime> due{};
    std::string time_zone{};
    double per_day = 0; // 1 is all the points
    std::chrono::milliseconds grace{};
    Named<ClockTime> extensions{}; // by student
    std::set<std::string> zones{}; // all that the file names
};

struct Assignment {
    std::string title;
    std::uint64_t seed = 0;
    Deadline deadline{};
    std::vector<AssignedExercise> exercises{};
    Named<double> by_hand{};            // the points that the instructor gives
    std::vector<std::string> remarks{}; // for whoever runs the command
    std::optional<double> scaled_to{};  // the gradebook's maximum, if grades are converted to it

    double tested_points() const;
    double possible_points() const; // with those by hand
    double scaled(double points) const {
        return scaled_to ? points * *scaled_to / possible_points() : points;
    }
    std::vector<std::string> file_names() const;
};

// The columns of the instructor's sheet, beside one for each of Assignment::by_hand.
inline constexpr std::array by_hand_columns{"id",    "student",   "correction",
                                            "grade", "handed_in", "comment"};

// A student's own check leaves out the hidden cases, and the points by hand.
enum class HiddenCases { included, left_out };

// `memory` is the limit if the file gives none. Throws a UsageError that lists every mistake, or
// MachineError.
Assignment load_assignment(const std::filesystem::path& file, RunOptions options,
                           HiddenCases hidden, std::uint64_t memory = std::uint64_t{2} << 30);

} // namespace gpulab::host
