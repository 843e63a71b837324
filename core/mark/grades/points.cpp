#include "mark/grades/points.h"

#include "check/judge.h"
#include "check/limits.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

namespace {

// Two timings of the same code can differ by a tenth, and an estimate can be off by more.
constexpr double speed_margin = 1.25;

// The ratio is rounded first, so that the student can work the points out from the reason.
PointsPart speed_part(const AssignedExercise& exercise, const Mark& mark, double possible) {
    double ratio = 0;
    std::string basis;
    if (mark.time && mark.reference_time) {
        ratio = in_hundredths(mark.time->median_ms / mark.reference_time->median_ms);
    } else if (mark.estimate && mark.reference_estimate) {
        ratio = in_hundredths(mark.estimate->microseconds / mark.reference_estimate->microseconds);
        basis = fmt::format("by an estimate for the GPU {}, ", mark.estimate->gpu);
    } else {
        return {"speed", 0, possible, "the case that is timed did not pass"};
    }
    return {"speed", in_hundredths(possible * speed_margin / std::max(ratio, speed_margin)),
            possible,
            fmt::format("{}it takes {:.2f} times as long as {}; up to {} earns all the points",
                        basis, ratio, exercise.speed_against, speed_margin),
            ratio <= speed_margin};
}

bool is_shown(const MarkedCase& one, const Suite& suite) {
    return std::ranges::count(suite.visible_cases(), one.id, &Case::id) > 0;
}

// A mark that --resume kept may have other cases than the suite has now.
std::vector<PointsPart> case_parts(const AssignedExercise& exercise, const Mark& mark,
                                   std::size_t total) {
    const Suite& suite = exercise.suite;
    const std::size_t hidden = suite.cases().size() - suite.visible_cases().size();
    std::size_t visible = total - std::min(hidden, total - 1);
    if (mark.cases.size() == total && is_shown(mark.cases.front(), suite)) {
        for (visible = total; !is_shown(mark.cases[visible - 1], suite);) {
            --visible;
        }
    }
    const auto earning = [&](std::size_t first, std::size_t end) {
        std::size_t count = 0;
        for (std::size_t i = first; i < std::min(end, mark.cases.size()); ++i) {
            count += earns_its_share(mark.cases[i], exercise.points) ? 1 : 0;
        }
        return count;
    };
    const auto worth = [&](std::size_t count) {
        return in_hundredths(exercise.points.answers * static_cast<double>(count) /
                             static_cast<double>(total));
    };
    const auto part = [&](const char* name, std::size_t first, std::size_t end, double earned) {
        const std::size_t count = earning(first, end);
        return PointsPart{
            name, in_hundredths(earned), in_hundredths(worth(end) - worth(first)),
            mark.verdict == Grade::build_error
                ? "the file does not compile"
                : fmt::format("{} of {} cases earned their points", count, end - first),
            count == end - first};
    };
    if (visible == total) {
        return {part("cases", 0, total, worth(earning(0, total)))};
    }
    // The two parts add up to the rounded whole, and one whose cases all earn has all its points.
    const std::size_t own = earning(0, visible);
    const std::size_t others = earning(visible, total);
    const double for_hidden = others == total - visible ? worth(total) - worth(visible)
                                                        : worth(own + others) - worth(own);
    return {part("cases", 0, visible, own == 0 ? 0 : worth(own + others) - for_hidden),
            part("hidden cases", visible, total, for_hidden)};
}

} // namespace

std::string title_of(const MarkedCase& one) {
    CaseResult result;
    result.id = one.id;
    return case_title(result);
}

const Finding* first_flaw(const MarkedCase& one) {
    const auto flaw = std::ranges::find_if_not(one.findings, is_broken_limit);
    return flaw == one.findings.end() ? nullptr : &*flaw;
}

bool earns_its_share(const MarkedCase& one, const Points& points) {
    const bool has_error = std::ranges::any_of(one.findings, [](const Finding& finding) {
        return finding.is_error() && !is_broken_limit(finding);
    });
    return one.status == Status::passed || (one.has_right_answers && (points.clean || !has_error) &&
                                            (points.limits || !one.breaks_limit));
}

std::vector<PointsPart> points_of(const AssignedExercise& exercise, const Mark& mark) {
    const Points& points = exercise.points;
    const std::size_t total = mark.total > 0 ? mark.total : exercise.suite.cases().size();
    std::vector<PointsPart> parts = case_parts(exercise, mark, total);

    // Empty if there is no such case.
    const auto first_case = [&](auto test) -> std::string {
        const auto found = std::ranges::find_if(mark.cases, test);
        return found == mark.cases.end()          ? ""
               : is_shown(*found, exercise.suite) ? title_of(*found)
                                                  : "a hidden case";
    };
    // An empty solve has no race and breaks no limit, and small cases hide both.
    const std::string wrong = first_case([](auto& one) { return !one.has_right_answers; });
    const std::string not_right =
        !wrong.empty()
            ? fmt::format("these need every answer to be right, and that of {} is not", wrong)
        : mark.cases.size() < total ? "these need every answer to be right, and not every case ran"
                                    : "";
    const auto add_part = [&](const char* name, double possible, const std::string& culprit,
                              const char* fault) {
        const bool is_met = not_right.empty() && culprit.empty();
        parts.push_back({name, is_met ? in_hundredths(possible) : 0, possible,
                         is_met || !not_right.empty() ? not_right : culprit + fault, is_met});
    };
    if (points.clean) {
        add_part("clean", *points.clean, first_case(first_flaw), " drew an error or a warning");
    }
    if (points.limits) {
        add_part("limits", *points.limits, first_case(&MarkedCase::breaks_limit),
                 " broke one of the exercise's limits");
    }
    if (points.speed) {
        parts.push_back(not_right.empty() ? speed_part(exercise, mark, *points.speed)
                                          : PointsPart{"speed", 0, *points.speed, not_right});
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

double in_hundredths(double points) {
    return std::round(points * 100) / 100 + 0.0; // the sum turns -0 into 0
}

std::string points_text(double points) {
    return fmt::format("{}", in_hundredths(points));
}

} // namespace gpulab::host
