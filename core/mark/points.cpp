#include "mark/points.h"

#include "check/limits.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

namespace {

// Two timings of the same code can differ by a tenth.
constexpr double speed_margin = 1.25;

bool has_finding(const MarkedCase& one, bool counts_warnings) {
    return std::ranges::any_of(one.findings, [&](const Finding& finding) {
        return !is_broken_limit(finding) && (counts_warnings || finding.is_error());
    });
}

bool earns_its_share(const MarkedCase& one, const Points& points) {
    return one.status == Status::passed ||
           (one.has_right_answers && (points.clean || !has_finding(one, false)) &&
            (points.limits || !one.breaks_limit));
}

PointsPart speed_part(const AssignedExercise& exercise, const Mark& mark, double possible) {
    if (!mark.time || !mark.reference_time) {
        return {"speed", 0, possible, "the case that is timed did not pass"};
    }
    const double ratio = mark.time->median_ms / mark.reference_time->median_ms;
    return {"speed", possible * std::min(1.0, speed_margin / ratio), possible,
            fmt::format("it takes {:.2f} times as long as {}; up to {} earns all the points", ratio,
                        exercise.speed_against, speed_margin)};
}

} // namespace

std::vector<PointsPart> points_of(const AssignedExercise& exercise, const Mark& mark) {
    const Points& points = exercise.points;
    const std::size_t total = exercise.suite.cases().size();
    const std::size_t visible = exercise.suite.visible_cases().size();
    const double share = points.answers / static_cast<double>(total);
    std::vector<PointsPart> parts;
    const auto add_cases = [&](std::string_view name, std::size_t first, std::size_t end) {
        std::size_t earning = 0;
        for (std::size_t i = first; i < std::min(end, mark.cases.size()); ++i) {
            earning += earns_its_share(mark.cases[i], points) ? 1 : 0;
        }
        parts.push_back({std::string(name), share * static_cast<double>(earning),
                         share * static_cast<double>(end - first),
                         fmt::format("{} of {} cases earned their points", earning, end - first)});
    };
    add_cases("cases", 0, visible);
    if (visible < total) {
        add_cases("hidden cases", visible, total);
    }

    // An empty solve has no race and breaks no limit, and small cases hide both.
    const bool is_right = mark.cases.size() == total &&
                          std::ranges::all_of(mark.cases, &MarkedCase::has_right_answers);
    const auto add_part = [&](const char* name, double possible, bool is_met,
                              const char* otherwise) {
        parts.push_back({name, is_right && is_met ? possible : 0, possible,
                         !is_right ? "these need every answer to be right"
                         : is_met  ? ""
                                   : otherwise});
    };
    if (points.clean) {
        add_part("clean", *points.clean,
                 std::ranges::none_of(mark.cases, [](auto& one) { return has_finding(one, true); }),
                 "a case drew an error or a warning");
    }
    if (points.limits) {
        add_part("limits", *points.limits,
                 std::ranges::none_of(mark.cases, &MarkedCase::breaks_limit),
                 "a case broke one of the exercise's limits");
    }
    if (points.speed && is_right) {
        parts.push_back(speed_part(exercise, mark, *points.speed));
    } else if (points.speed) {
        add_part("speed", *points.speed, false, "");
    }
    return parts;
}

double earned_points(std::span<const PointsPart> parts) {
    double sum = 0;
    for (const PointsPart& part : parts) {
        sum += part.earned;
    }
    return sum;
}

std::string points_text(double points) {
    return fmt::format("{}", std::round(points * 100) / 100);
}

} // namespace gpulab::host
