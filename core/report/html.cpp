// report.html: the page in page/, with the results as JSON for its scripts to draw.
#include "report/reports.h"

#include "common/text.h"
#include "model/json.h"
#include "report/counts_view.h"
#include "report/estimates_view.h"
#include "report/findings.h"
#include "report/page.h"
#include "results/comparison_file.h"
#include "results/verdict.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// Pictures of single cases stop at this many points and cells a lab, so that any page opens fast.
constexpr std::size_t picture_budget = 100'000;

// JavaScript would round an integer beyond 2^53.
Json as_texts(const Named<Scalar>& scalars) {
    Json json = Json::object();
    for (const auto& [name, value] : scalars) {
        json[name] = to_text(value);
    }
    return json;
}

// The parameters as the id shows them, which for a path is not as `params` holds it.
Json given_json(const CaseResult& result) {
    Json given = Json::object();
    std::string_view rest = result.id;
    rest.remove_suffix(rest.ends_with(']') ? 1 : 0);
    for (std::size_t i = 0; i < result.given.size(); ++i) {
        const std::size_t start = rest.find(result.given[i] + '=');
        if (start == std::string_view::npos) {
            continue;
        }
        const std::string_view value = rest.substr(start + result.given[i].size() + 1);
        const std::size_t end = i + 1 < result.given.size()
                                    ? value.find(',' + result.given[i + 1] + '=')
                                    : std::string_view::npos;
        given[result.given[i]] = std::string(value.substr(0, end));
        rest = value.substr(std::min(end, value.size()));
    }
    return given;
}

// The quartiles stand in for the samples, which would be most of the file.
Json time_json(const Time& time) {
    std::vector<double> sorted = time.samples_ms;
    std::ranges::sort(sorted);
    const std::size_t quarter = sorted.size() / 4;
    Json json;
    json["method"] = time.method;
    json["ms"] = time.median_ms;
    json["low"] = sorted.empty() ? time.median_ms : sorted[quarter];
    json["high"] = sorted.empty() ? time.median_ms : sorted[sorted.size() - 1 - quarter];
    json["spread"] = time.spread;
    json["samples"] = sorted.size();
    return json;
}

std::size_t size_of(const Plot& plot) {
    std::size_t points = 0;
    for (const Series& series : plot.series) {
        points += series.points.size();
    }
    return plot.across_cases ? 0 : points;
}

std::size_t size_of(const Table& table) {
    return table.rows.size() * table.columns.size();
}

Plot timeline_plot(const std::vector<TimelineSpan>& spans) {
    Plot plot{.title = "Timeline, as the waits allow it",
              .x_label = spans[0].name.empty()
                             ? "bytes written: a sketch from the emulator, and not a time"
                             : "estimated nanoseconds",
              .is_timeline = true};
    for (const auto& [kind, name] : {std::pair{"to_device", "to the device"},
                                     {"kernel", "kernels"},
                                     {"to_host", "to the host"}}) {
        Series& row = plot.series.emplace_back(Series{name, {}});
        for (const TimelineSpan& span : spans) {
            if (span.kind == kind) {
                row.points.push_back(
                    {static_cast<double>(span.start), static_cast<double>(span.end)});
            }
        }
    }
    return plot;
}

Json case_json(CaseResult result, std::size_t device, std::size_t& picture_size) {
    if (const auto profile = std::exchange(result.profile, std::nullopt)) {
        result.tables.push_back(lines_table(profile->lines));
        result.tables.back().title = "Counts of each line, with the ideal in brackets";
        if (std::ranges::any_of(profile->timeline,
                                [](auto& span) { return span.kind != "kernel"; })) {
            result.plots.push_back(timeline_plot(profile->timeline));
        }
    }
    if (const auto estimate = std::exchange(result.estimate, std::nullopt)) {
        result.notes.push_back(fmt::format("Estimated for the GPU {}: {}. Limited by {}: {}.",
                                           estimate->gpu, estimate_text(estimate->microseconds),
                                           estimate->limited_by, estimate->reason));
    }
    const auto is_over_budget = [&](const auto& picture) {
        picture_size += size_of(picture);
        return size_of(picture) > 0 && picture_size > picture_budget;
    };
    const std::size_t left_out =
        std::erase_if(result.plots, is_over_budget) + std::erase_if(result.tables, is_over_budget);
    if (left_out > 0) {
        result.notes.emplace_back(
            "Its pictures are only in results.json, to keep this page small.");
    }
    const Json time = result.time ? time_json(*result.time) : Json();
    result.time.reset();
    result.output = clean_text(result.output);
    Json json = result;
    json["device"] = device;
    json["given"] = given_json(result);
    json["params"] = as_texts(result.params);
    json["values"] = as_texts(result.values);
    json["time"] = time;
    json["errors"] = first_error(result.findings) ? errors_text(result) : result.reason;
    json["warning_texts"] = warning_texts(result);
    json.erase("findings");
    return json;
}

// Results that another program wrote may name a device only in their cases.
Results with_every_device(const Results& results,
                          std::map<std::string, std::size_t>& index_by_key) {
    Results all = results;
    for (std::size_t i = 0; i < all.devices.size(); ++i) {
        index_by_key.emplace(device_key(all.devices[i].identity), i);
    }
    for (const CaseResult& result : all.cases) {
        if (index_by_key.emplace(device_key(result.device), all.devices.size()).second) {
            all.devices.push_back({result.device});
        }
    }
    return all;
}

Json run_json(const Results& results) {
    Json run;
    run["name"] = results.name;
    run["seed"] = to_text(results.seed);
    run["started"] = results.started;
    run["label"] = results.label;
    run["environment"] = results.environment;
    run["absent"] = results.absent;
    run["devices"] = results.devices;
    const std::vector<DeviceVerdict> verdicts = judge_devices(results);
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
        run["devices"][i]["verdict"] = verdicts[i].verdict;
        run["devices"][i]["relative_time"] = verdicts[i].relative_time.value_or(0);
    }
    return run;
}

std::string page_data(const Results& given, const std::optional<Comparison>& comparison) {
    std::map<std::string, std::size_t> devices;
    Results results = with_every_device(given, devices);
    std::string text = "{\"run\":" + to_line(run_json(results));
    text += ",\n\"comparison\":" + (comparison ? comparison_to_json(*comparison) : "null");
    text += ",\n\"cases\":[";
    std::map<std::string, std::size_t> picture_sizes;
    for (CaseResult& result : results.cases) {
        const std::size_t device = devices.at(device_key(result.device));
        std::size_t& picture_size = picture_sizes[result.lab];
        text += &result == results.cases.data() ? "\n" : ",\n";
        text += to_line(case_json(std::move(result), device, picture_size));
    }
    return text + "]}";
}

} // namespace

std::string html_report(const Results& results, const std::optional<Comparison>& comparison) {
    return with_data(report_page, page_data(results, comparison));
}

} // namespace gpulab::host
