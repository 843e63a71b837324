// The logarithms of the times are cut into pieces, each level or sloping, so that the squared error
// plus a price for each piece is least (optimal partitioning). A jump between two pieces is a step.
// What slopes and small jumps add up to is a drift. Student's t-test must confirm either.
#include "results/steps.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace gpulab::host {
namespace {

// No machine is steadier than this, however equal a few of its times are.
constexpr double least_noise = 0.002;
// How often a flat series may be found to change, so that hundreds of cases raise no false alarm.
constexpr double false_alarms = 2e-5;
// In standard deviations. The latest run has no neighbour to bear it out, so it needs more.
constexpr double spike = 5;
constexpr double lone_last_run = 8;
constexpr std::size_t shortest_slope = 6;

struct FittedValue {
    double value;
    double variance; // in units of the noise's
};

// A least-squares line through the points from `begin` up to `end`.
struct Piece {
    std::size_t begin = 0;
    std::size_t end = 0;
    double mean = 0;
    double slope = 0;
    double leverage = 0; // the slope's variance, in units of the noise's; 0 if the piece is level
    double squared_error = 0;

    double size() const { return static_cast<double>(end - begin); }
    FittedValue first() const { return at(-(size() - 1) / 2); }
    FittedValue last() const { return at((size() - 1) / 2); }
    FittedValue at(double from_middle) const {
        return {mean + slope * from_middle, 1 / size() + from_middle * from_middle * leverage};
    }
};

// Running sums, from which any piece is fitted in constant time.
class PieceFitter {
public:
    explicit PieceFitter(std::span<const double> values) : sums_(1) {
        for (const double y : values) {
            const auto x = static_cast<double>(sums_.size() - 1);
            const Sums last = sums_.back();
            sums_.push_back({last.y + y, last.xy + x * y, last.yy + y * y});
        }
    }

    // It slopes if that saves more than `price` of squared error.
    Piece fit(std::size_t begin, std::size_t end, double price) const {
        Piece piece{begin, end};
        const double n = piece.size();
        const double y = sums_[end].y - sums_[begin].y;
        piece.mean = y / n;
        piece.squared_error = sums_[end].yy - sums_[begin].yy - y * piece.mean;
        const double xy =
            sums_[end].xy - sums_[begin].xy - static_cast<double>(begin + end - 1) / 2 * y;
        const double xx = n * (n * n - 1) / 12;
        if (end - begin >= shortest_slope && xy * xy > price * xx) {
            piece.slope = xy / xx;
            piece.leverage = 1 / xx;
            piece.squared_error -= piece.slope * xy;
        }
        return piece;
    }

private:
    struct Sums {
        double y = 0;
        double xy = 0;
        double yy = 0;
    };
    std::vector<Sums> sums_;
};

// From the differences between neighbours, less the few that are steps or spikes.
double noise_of(std::span<const double> values) {
    std::vector<double> squares;
    for (std::size_t i = 1; i < values.size(); ++i) {
        squares.push_back(std::pow(values[i] - values[i - 1], 2));
    }
    std::ranges::sort(squares);
    const double limit = 25 * squares[(squares.size() - 1) / 2];
    double sum = 0;
    double count = 0;
    for (const double square : squares) {
        sum += square <= limit ? square : 0;
        count += square <= limit ? 1 : 0;
    }
    return std::max(std::sqrt(sum / count / 2), least_noise);
}

// The points that do not stand far above, or far below, both their neighbours.
std::vector<std::size_t> without_spikes(std::span<const double> values, double noise) {
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
        const double right = values[i] - values[i + 1];
        const double left = i == 0 ? right : values[i] - values[i - 1];
        if (left * right <= 0 || std::min(std::abs(left), std::abs(right)) < spike * noise) {
            kept.push_back(i);
        }
    }
    kept.push_back(values.size() - 1);
    return kept;
}

std::vector<Piece> best_pieces(std::span<const double> values, double noise, std::size_t shortest) {
    const std::size_t n = values.size();
    const double unit = noise * noise * std::log(static_cast<double>(n) + 1);
    const double piece_price = 3.5 * unit;
    const double slope_price = 2.5 * unit;
    const PieceFitter fitter(values);
    // For the first `end` points: the least cost, and where the last piece then begins.
    std::vector<double> costs(n + 1, HUGE_VAL);
    std::vector<std::size_t> begins(n + 1);
    costs[0] = 0;
    for (std::size_t end = 1; end <= n; ++end) {
        for (std::size_t begin = 0; begin + (end == n ? 1 : shortest) <= end; ++begin) {
            const Piece piece = fitter.fit(begin, end, slope_price);
            const double cost = costs[begin] + piece.squared_error + piece_price +
                                (piece.leverage > 0 ? slope_price : 0);
            if (cost < costs[end]) {
                costs[end] = cost;
                begins[end] = begin;
            }
        }
    }
    std::vector<Piece> pieces;
    for (std::size_t end = n; end > 0; end = begins[end]) {
        pieces.push_back(fitter.fit(begins[end], end, slope_price));
    }
    std::ranges::reverse(pieces);
    return pieces;
}

// How far apart two fitted values of variance 1 must be.
struct Margins {
    double step = 0;
    double last_run = 0;
    double drift = 0;
};

// The pieces were chosen to leave little error, so that alone would understate the noise.
Margins margins_of(std::span<const Piece> pieces, double noise_between_neighbours) {
    const auto points = static_cast<double>(pieces.back().end);
    double freedom = points;
    double squared_error = 0;
    for (const Piece& piece : pieces) {
        freedom -= piece.leverage > 0 ? 2 : 1;
        squared_error += piece.squared_error;
    }
    if (freedom < 1) {
        return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    }
    const double noise =
        std::max(std::sqrt(std::max(squared_error, 0.0) / freedom), noise_between_neighbours);
    const auto critical = [&](double chance) {
        return boost::math::quantile(boost::math::students_t(freedom), 1 - chance / 2);
    };
    // Each cut was picked from among all the places where one could be, and each slope too.
    const double choices = std::pow(points, std::min(points - freedom - 1, 2.0));
    const double step = critical(false_alarms / std::max(choices, points));
    return {step * noise, std::max(step, lone_last_run) * noise,
            (pieces.size() == 1 ? critical(false_alarms) : step) * noise};
}

std::vector<Step> steps_between(std::span<const Piece> pieces, double threshold,
                                const Margins& margins) {
    const auto is_change = [&](double change, double variance, double margin) {
        return std::abs(change) > std::max(std::log1p(threshold), margin * std::sqrt(variance));
    };
    std::vector<Step> steps;
    // The level from which a drift is counted, and the last point at that level.
    FittedValue level{};
    std::size_t level_at = 0;
    const Piece* previous = nullptr;
    for (const Piece& piece : pieces) {
        bool starts_level = previous == nullptr;
        if (previous != nullptr) {
            const double jump = piece.first().value - previous->last().value;
            starts_level = is_change(jump, piece.first().variance + previous->last().variance,
                                     piece.size() == 1 ? margins.last_run : margins.step);
            if (starts_level) {
                steps.push_back({piece.begin - 1, piece.begin, std::exp(jump), false});
            }
        }
        previous = &piece;
        const bool slopes = piece.leverage > 0;
        if (starts_level) {
            level = piece.first();
            level_at = slopes ? piece.begin : piece.end - 1;
        }
        const double change = piece.last().value - level.value;
        const double variance = starts_level ? std::pow(piece.size() - 1, 2) * piece.leverage
                                             : level.variance + piece.last().variance;
        const double margin = piece.size() == 1 ? margins.last_run
                              : slopes          ? margins.drift
                                                : margins.step;
        if (!is_change(change, variance, margin)) {
            continue;
        }
        const std::size_t reached = slopes ? piece.end - 1 : piece.begin;
        if (!steps.empty() && steps.back().is_drift && (steps.back().ratio > 1) == (change > 0)) {
            steps.back().after = reached;
            steps.back().ratio *= std::exp(change);
        } else {
            steps.push_back({level_at, reached, std::exp(change), true});
        }
        level = piece.last();
        level_at = piece.end - 1;
    }
    return steps;
}

} // namespace

std::vector<Step> find_steps(std::span<const double> times, double threshold, bool is_exact) {
    if (times.size() < 2) {
        return {};
    }
    std::vector<double> logs;
    logs.reserve(times.size());
    for (const double time : times) {
        logs.push_back(std::log(time / times[0]));
    }
    if (is_exact) {
        return steps_between(best_pieces(logs, least_noise, 1), threshold, {});
    }
    const double noise = noise_of(logs);
    const std::vector<std::size_t> kept = without_spikes(logs, noise);
    std::vector<double> values;
    values.reserve(kept.size());
    for (const std::size_t i : kept) {
        values.push_back(logs[i]);
    }
    const std::vector<Piece> pieces = best_pieces(values, noise, 2);
    std::vector<Step> steps = steps_between(pieces, threshold, margins_of(pieces, noise));
    for (Step& step : steps) {
        step.before = kept[step.before];
        step.after = kept[step.after];
    }
    return steps;
}

} // namespace gpulab::host
