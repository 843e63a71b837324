// An assignment file, checked, with a suite for each of its exercises.
#pragma once

#include "check/suite.h"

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
    std::string file; // that students are asked to hand in
    Points points{};
    std::string speed_against{}; // a variant, if there are points for speed

    const std::string& lab() const { return suite.edge_cases.front().lab; }
};

struct Assignment {
    std::string title;
    std::uint64_t seed = 0;
    std::string due{}; // as "2026-10-01-23-59-59"
    std::vector<AssignedExercise> exercises{};
    std::vector<std::string> remarks{}; // on what these devices cannot mark
    std::optional<double> scaled_to{};  // the gradebook's maximum, if grades are converted to it

    double possible_points() const;
    double scaled(double points) const {
        return scaled_to ? points * *scaled_to / possible_points() : points;
    }
    std::vector<std::string> file_names() const;
};

enum class HiddenCases { included, left_out };

// `memory` is the limit if the file gives none. Throws a UsageError that lists every mistake, or
// MachineError.
Assignment load_assignment(const std::filesystem::path& file, RunOptions options,
                           HiddenCases hidden, std::uint64_t memory = std::uint64_t{2} << 30);

} // namespace gpulab::host
