#include "results/history.h"

#include "common/errors.h"
#include "common/json.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace gpulab::host {
namespace {

namespace fs = std::filesystem;

// A scheduler may lend another card each time. Cards with fewer runs than this share a line.
constexpr std::size_t runs_of_a_regular_card = 3;

std::vector<fs::path> runs_named_by(std::span<const std::string> paths) {
    std::vector<fs::path> runs;
    std::set<fs::path> seen;
    std::error_code unreadable;
    const auto is_run = [&](const fs::path& folder) {
        return exists(folder / "results.json", unreadable) ||
               exists(folder / "journal.jsonl", unreadable);
    };
    for (const fs::path path : paths) {
        std::vector<fs::path> inside;
        if (!is_run(path)) {
            std::copy_if(fs::directory_iterator(path, unreadable), {}, std::back_inserter(inside),
                         is_run);
            std::ranges::sort(inside);
        }
        for (const fs::path& run : inside.empty() ? std::vector{path} : inside) {
            const fs::path file = is_directory(run, unreadable) ? run / "results.json" : run;
            const fs::path real = weakly_canonical(file, unreadable);
            if (seen.insert(real.empty() ? file : real).second) {
                runs.push_back(run);
            }
        }
    }
    return runs;
}

std::string label_of(const RunName& run) {
    if (!run.label.empty() || !run.commit.empty()) {
        return run.label.empty() ? run.commit : run.label;
    }
    fs::path path = fs::absolute(run.path).lexically_normal();
    if (!path.has_filename() || path.filename() == "results.json") {
        path = path.parent_path();
    }
    return path.filename();
}

// Texts are kept once, since there may be millions of points.
class HistoryPoints {
public:
    void add(std::size_t run, const CaseTime& one) {
        const TimeSource* source = &*sources_.insert(one.source).first;
        const auto [found, is_new] = index_by_id_.emplace(one.id, cases_.size());
        if (is_new) {
            cases_.emplace_back(one.id, std::vector<Point>());
        }
        std::vector<Point>& points = cases_[found->second].second;
        for (auto other = points.rbegin(); other != points.rend() && other->run == run; ++other) {
            cards_side_by_side_.insert({other->source->card, source->card});
        }
        points.push_back({run, source, one.ms});
        runs_by_card_[source->card].insert(run);
    }

    // `places` gives each run's place in time.
    std::vector<CaseHistory> take_histories(std::span<const std::size_t> places, bool by_model) {
        std::map<const TimeSource*, std::string> devices;
        for (const TimeSource& source : sources_) {
            const bool is_apart = !by_model && stands_apart(source);
            devices[&source] = source.model + (is_apart ? " " + source.card : "");
        }
        std::vector<CaseHistory> histories;
        for (auto& [id, points] : cases_) {
            for (Point& point : points) {
                point.run = places[point.run];
            }
            std::ranges::stable_sort(points, {}, &Point::run);
            add_histories(id, std::exchange(points, {}), devices, histories);
        }
        return histories;
    }

private:
    struct Point {
        std::size_t run;
        const TimeSource* source;
        double ms;
    };

    bool stands_apart(const TimeSource& source) const {
        const bool has_twin = std::ranges::any_of(sources_, [&](const TimeSource& other) {
            return other.model == source.model && other.card != source.card;
        });
        return has_twin && (cards_side_by_side_.contains(source.card) ||
                            runs_by_card_.at(source.card).size() >= runs_of_a_regular_card);
    }

    static void add_histories(const std::string& id, const std::vector<Point>& points,
                              const std::map<const TimeSource*, std::string>& devices,
                              std::vector<CaseHistory>& histories) {
        using Line = std::array<std::string_view, 3>;
        std::map<Line, std::map<std::size_t, std::vector<double>>> times;
        std::map<std::string_view, std::vector<std::size_t>> failures;
        for (const auto& [run, source, ms] : points) {
            if (source->method.empty()) {
                failures[devices.at(source)].push_back(run);
            } else {
                times[{devices.at(source), source->method, source->estimated_for}][run].push_back(
                    ms);
            }
        }
        for (const auto& [line, by_run] : times) {
            const auto& [device, method, gpu] = line;
            CaseHistory one{id,
                            std::string(device) + (gpu.empty() ? "" : " as ") + std::string(gpu),
                            std::string(method)};
            for (const auto& [run, cards] : by_run) {
                one.runs.push_back(run);
                one.ms.push_back(std::reduce(cards.begin(), cards.end()) /
                                 static_cast<double>(cards.size()));
            }
            one.failed = failures[device];
            histories.push_back(std::move(one));
        }
    }

    std::set<TimeSource> sources_;
    std::map<std::string, std::size_t> index_by_id_;
    std::vector<std::pair<std::string, std::vector<Point>>> cases_;
    std::map<std::string, std::set<std::size_t>> runs_by_card_;
    std::set<std::string> cards_side_by_side_; // in one run, on one case
};

} // namespace

History read_history(std::span<const std::string> paths, const HistoryRules& rules) {
    History history{rules.threshold};
    HistoryPoints points;
    std::vector<RunName> names;
    for (const fs::path& path : runs_named_by(paths)) {
        try {
            RunTimes run = read_run_times(path);
            for (const CaseTime& one : run.cases) {
                points.add(names.size(), one);
            }
            run.name.label = label_of(run.name);
            names.push_back(std::move(run.name));
        } catch (const UsageError& error) {
            history.skipped.emplace_back(error.what());
        }
    }

    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    if (!rules.keep_order && std::ranges::count(names, "", &RunName::started) == 0) {
        std::ranges::stable_sort(order, {}, [&](std::size_t i) { return names[i].started; });
    }
    std::vector<std::size_t> places(names.size());
    for (const std::size_t i : order) {
        places[i] = history.runs.size();
        history.runs.push_back(std::move(names[i]));
    }

    history.cases = points.take_histories(places, rules.by_model);
    for (CaseHistory& one : history.cases) {
        one.steps = find_steps(one.ms, rules.threshold, one.method == "estimate");
        for (Step& step : one.steps) {
            step.before = one.runs[step.before];
            step.after = one.runs[step.after];
        }
    }
    return history;
}

std::string history_to_json(const History& history) {
    Json runs = Json::array();
    for (const RunName& run : history.runs) {
        runs.push_back({{"label", run.label},
                        {"commit", run.commit},
                        {"started", run.started},
                        {"path", run.path}});
    }
    Json steps = Json::array();
    std::string cases;
    for (const CaseHistory& one : history.cases) {
        const Json line{{"case", one.id}, {"device", one.device}, {"method", one.method}};
        for (const Step& step : one.steps) {
            steps.push_back(line);
            steps.back().update(Json{{"kind", step.is_drift ? "drift" : "step"},
                                     {"before", history.runs[step.before].label},
                                     {"after", history.runs[step.after].label},
                                     {"ratio", step.ratio},
                                     {"before_run", step.before},
                                     {"after_run", step.after}});
        }
        Json whole = line;
        whole["ms"] = std::vector<Json>(history.runs.size());
        for (std::size_t i = 0; i < one.runs.size(); ++i) {
            whole["ms"][one.runs[i]] = one.ms[i];
        }
        whole["failed"] = one.failed;
        cases += (cases.empty() ? "\n    " : ",\n    ") + to_line(whole);
    }
    std::string text = to_indented({{"format", 1},
                                    {"threshold", history.threshold},
                                    {"steps", steps},
                                    {"skipped", history.skipped},
                                    {"runs", runs}});
    text.erase(text.rfind('\n'));
    return text + ",\n  \"cases\": [" + cases + "\n  ]\n}\n";
}

} // namespace gpulab::host
