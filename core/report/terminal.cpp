#include "report/terminal.h"

#include "report/counts_view.h"
#include "report/estimates_view.h"
#include "report/findings.h"
#include "report/text_table.h"
#include "report/waste.h"
#include "results/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace gpulab::host {

namespace {

// The files hold everything; the terminal shows what a person will read.
constexpr std::size_t most_rows = 150;
constexpr std::size_t most_details = 30;
constexpr std::size_t most_output_lines = 40;

using Cases = std::vector<const CaseResult*>;

Style style_of(Status status) {
    if (is_failure(status)) {
        return Style::red;
    }
    return status == Status::passed ? Style::green : Style::yellow;
}

// Three figures, with no exponent.
std::string rounded(double number) {
    return fmt::format("{:.{}f}", number, number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2);
}

std::string time_text(double ms) {
    if (ms < 0.9995) {
        return rounded(ms * 1000) + " us";
    }
    return ms < 999.5 ? rounded(ms) + " ms" : rounded(ms / 1000) + " s ";
}

std::string speed_text(double ratio) {
    return ratio < 0.1 ? fmt::format("{:.2g}x", ratio) : rounded(ratio) + "x";
}

std::string answer_of(const CaseResult& result) {
    if (result.status != Status::passed) {
        return shorten(result.reason, result.status == Status::skipped ? 200 : 70);
    }
    std::string text;
    for (const auto& [name, value] : result.values) {
        const double* real = std::get_if<double>(&value);
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name,
                            real ? fmt::format("{:.7g}", *real) : to_text(value));
    }
    return shorten(text, 100);
}

// The lab's own measurements; the rates have their columns.
std::string metrics_of(const CaseResult& result) {
    std::string text;
    for (const auto& [name, value] : result.metrics) {
        if (name != "gb_per_s" && name != "ceiling_share" && name != "tflop_per_s") {
            text += fmt::format("{}{}={:.4g}", text.empty() ? "" : " ", name, value);
        }
    }
    return shorten(text, 60);
}

class LabView {
public:
    explicit LabView(const Results& results) : several_devices_(results.devices.size() > 1) {
        several_hosts_ = std::ranges::any_of(results.devices, [&](const DeviceRecord& device) {
            return device.identity.host != results.devices.front().identity.host;
        });
    }

    std::string place(const DeviceIdentity& device) const {
        if (!several_devices_) {
            return "";
        }
        return several_hosts_ ? device.host + " " + device.label : device.label;
    }

    std::string title(const CaseResult& result) const {
        return one_line(several_devices_ ? result.id + " on " + place(result.device) : result.id);
    }

    std::string table(const Cases& cases) const {
        std::map<std::string, double> first_times;
        std::vector<Row> rows;
        for (std::size_t i = 0; i < std::min(cases.size(), most_rows); ++i) {
            const CaseResult& result = *cases[i];
            const std::string parameters = parameters_text(result);
            const bool repeats = parameters == (i == 0 ? "" : parameters_text(*cases[i - 1]));
            const std::string heading = parameters.empty() ? "defaults" : shorten(parameters, 70);
            Row row{{repeats ? "" : heading},
                    {result.variant},
                    {place(result.device)},
                    {std::string(to_text(result.status)), style_of(result.status)}};
            add_timing(row, result, first_times[parameters + device_key(result.device)]);
            row.push_back({metrics_of(result)});
            row.push_back(
                {answer_of(result), result.status == Status::skipped ? Style::dim : Style::plain});
            rows.push_back(std::move(row));
        }
        std::string text = text_table({{"parameters"},
                                       {"variant"},
                                       {"device"},
                                       {"status"},
                                       {"time", true},
                                       {"estimate", true},
                                       {"limited by"},
                                       {"TFLOP/s", true},
                                       {"speed", true},
                                       {"GB/s", true},
                                       {"of ceiling", true},
                                       {"measured"},
                                       {"answer"}},
                                      std::move(rows));
        if (cases.size() > most_rows) {
            text += fmt::format("  ... and {} more, in report.html\n", cases.size() - most_rows);
        }
        return text;
    }

private:
    // Speed is relative to the first timed variant with these parameters on this device.
    static void add_timing(Row& row, const CaseResult& result, double& first_ms) {
        const double ms = result.time       ? result.time->median_ms
                          : result.estimate ? result.estimate->microseconds / 1000
                                            : 0;
        first_ms = first_ms > 0 ? first_ms : ms;
        const double* rate = find_named(result.metrics, "gb_per_s");
        const double* share = find_named(result.metrics, "ceiling_share");
        const double* tflops = find_named(result.metrics, "tflop_per_s");
        row.push_back({result.time ? time_text(ms) : ""});
        row.push_back({result.estimate ? estimate_text(result.estimate->microseconds) : ""});
        row.push_back({result.estimate ? result.estimate->limited_by : ""});
        row.push_back({tflops ? rounded(*tflops) : ""});
        row.push_back({ms > 0 ? speed_text(first_ms / ms) : "", Style::bold});
        row.push_back({rate ? rounded(*rate) : ""});
        row.push_back({share ? fmt::format("{:.0f}%", *share * 100) : "",
                       result.warnings.empty() ? Style::plain : Style::yellow});
    }

    bool several_devices_;
    bool several_hosts_ = false;
};

std::string output_view(std::string_view output) {
    return first_lines(output, most_output_lines, "    | ", "... the rest is in results.json");
}

std::string lab_table_view(Table table) {
    const bool is_cut = table.rows.size() > most_rows;
    table.rows.resize(std::min(table.rows.size(), most_rows));
    return indented(table.title, "    ") + table_view(table, 0, "    ") +
           (is_cut ? "    ... the rest is in report.html\n" : "");
}

std::string case_counts_view(const Cases& cases) {
    Named<Counts> rows;
    for (const CaseResult* result : cases) {
        if (result->profile && rows.size() < most_rows) {
            rows.emplace_back(shorten(result->id.substr(result->id.find('/') + 1), 70),
                              result->profile->counts);
        }
    }
    return rows.empty() ? ""
                        : fmt::format("\n  Counts. {}\n{}", counts_legend,
                                      counts_view(counts_table("case", rows)));
}

// Tables, notes, warnings and output. Variants often agree, so a table or a note is shown once.
std::string details_view(const Cases& cases, const LabView& view) {
    std::set<std::string> shown;
    const auto once = [&](const std::string& text) {
        return shown.insert(text).second ? text : "";
    };
    std::string text;
    std::size_t count = 0;
    for (const CaseResult* result : cases) {
        std::string details = result->profile ? waste_view(*result->profile, 2, "    ") : "";
        for (const Table& table : result->tables) {
            details += once(lab_table_view(table));
        }
        for (const std::string& note : result->notes) {
            details += once(indented(note, "    "));
        }
        for (const std::string& warning : warning_texts(*result)) {
            details += styled(indented(warning, "    "), Style::yellow);
        }
        details += is_failure(result->status) ? "" : output_view(result->output);
        if (!details.empty() && ++count > most_details) {
            return text + "\n  ... and more, in report.html\n";
        }
        text += details.empty() ? "" : fmt::format("\n  {}\n{}", view.title(*result), details);
    }
    return text;
}

std::string devices_view(const Results& results, const LabView& view) {
    const auto verdicts = judge_devices(results);
    const bool several = verdicts.size() > 1;
    std::vector<Row> rows;
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
        const DeviceVerdict& one = verdicts[i];
        const auto& ceilings = results.devices[i].ceilings;
        const Style style = one.verdict == "passed"   ? Style::green
                            : one.verdict == "failed" ? Style::red
                                                      : Style::yellow;
        rows.push_back(
            {{several ? view.place(one.device) : one.device.label, Style::bold},
             {one.device.kind == "emulator" ? "" : one.device.name},
             {several ? one.device.pci : ""},
             {several ? one.verdict : "", style},
             {several ? to_text(one.summary) : ""},
             {one.relative_time ? fmt::format("{:.2f}x the typical time", *one.relative_time) : ""},
             {ceilings
                  ? fmt::format("read {:.0f}, write {:.0f}, copy {:.0f} GB/s; launch {:.1f} us",
                                ceilings->read_gbps, ceilings->write_gbps, ceilings->copy_gbps,
                                ceilings->launch_us)
                  : "",
              Style::dim}});
    }
    return text_table(std::vector<Column>(7), std::move(rows), "");
}

std::string failures_view(const Results& results, const LabView& view) {
    std::string text;
    std::size_t count = 0;
    for (const CaseResult& result : results.cases) {
        if (is_failure(result.status) && ++count <= most_details) {
            text += fmt::format("\n{} {}\n{}{}{}", styled(to_text(result.status), Style::red),
                                view.title(result), indented(errors_text(result), "    "),
                                output_view(result.output), indented(result.rerun, "    rerun: "));
        }
    }
    if (count > most_details) {
        text += fmt::format("\n... and {} more failures, in report.html\n", count - most_details);
    }
    return text;
}

} // namespace

std::string terminal_view(const Results& results) {
    const LabView view(results);
    std::string text = devices_view(results, view);

    Named<Cases> labs;
    for (const CaseResult& result : results.cases) {
        auto lab = std::ranges::find(labs, result.lab, &Named<Cases>::value_type::first);
        (lab == labs.end() ? labs.emplace_back(result.lab, Cases()) : *lab)
            .second.push_back(&result);
    }
    for (const auto& [lab, cases] : labs) {
        text += fmt::format("\n{}\n{}{}{}", styled(one_line(lab), Style::bold), view.table(cases),
                            case_counts_view(cases), details_view(cases, view));
    }
    if (std::ranges::any_of(results.cases,
                            [](auto& result) { return result.profile.has_value(); })) {
        text += fmt::format("\n{}\n", counts_caveat);
    }
    if (const auto one = std::ranges::find_if(
            results.cases, [](auto& result) { return result.estimate.has_value(); });
        one != results.cases.end()) {
        text +=
            fmt::format("\nThe estimates and their speeds are for the GPU {}. Nothing was timed.\n",
                        one_line(one->estimate->gpu));
    }
    text += failures_view(results, view) + '\n';
    for (const std::string& gap : results.absent) {
        text += fmt::format("{} {}\n", styled("absent:", Style::yellow), one_line(gap));
    }
    return text;
}

} // namespace gpulab::host
