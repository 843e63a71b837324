#include "results/history.h"
#include "cli/baseline.h"
#include "cli/commands.h"
#include "common/files.h"
#include "report/page.h"
#include "report/text_table.h"

#include <fmt/format.h>

namespace gpulab::host {
namespace {

std::string history_view(const History& history) {
    std::vector<Row> rows;
    for (const CaseHistory& one : history.cases) {
        for (const Step& step : one.steps) {
            rows.push_back({{step.is_drift ? "drift" : "step"},
                            {fmt::format("{:+.1f}%", (step.ratio - 1) * 100),
                             step.ratio > 1 ? Style::red : Style::green},
                            {one_line(one.id)},
                            {one_line(one.device)},
                            {one_line(fmt::format("{} -> {}", history.runs[step.before].label,
                                                  history.runs[step.after].label))}});
        }
    }
    const std::size_t changes = rows.size();
    return fmt::format("{}Runs: {}. Cases with times: {}. Changes beyond {:g}%: {}.\n",
                       text_table({{}, {"", true}, {}, {}, {}}, std::move(rows), ""),
                       history.runs.size(), history.cases.size(), history.threshold * 100, changes);
}

ExitCode write_history(const CommandLine& line) {
    const std::filesystem::path out = line.value("out").value_or("");
    if (line.operands.empty() || out.empty()) {
        throw UsageError("history takes result folders, and one to write into: "
                         "gpulab history RUN... --out DIR");
    }
    const History history = read_history(
        line.operands, {read_threshold(line), line.has("by-model"), line.has("keep-order")});
    for (const std::string& message : history.skipped) {
        fmt::print(stderr, "gpulab: skipping a run: {}\n", one_line(message));
    }
    if (history.runs.empty()) {
        throw UsageError("none of the runs can be read");
    }
    const std::string json = history_to_json(history);
    create_folder(out);
    write_atomically(out / "history.json", json);
    write_atomically(out / "history.html", with_data(history_page, json));
    fmt::print("{}Open {}\n", history_view(history), (out / "history.html").string());
    return ExitCode::passed;
}

} // namespace

Command history_command() {
    return {"history",
            "RUN...",
            "Draw each case over many runs, and find where its time changed",
            {{"out", "DIR", "where history.html and history.json go"},
             {"threshold", "PERCENT", "the smallest change to report (default 5%)"},
             {"by-model", "", "count all GPUs of one model as one device"},
             {"keep-order", "", "take the runs in the order given, and not by when they started"}},
            write_history};
}

} // namespace gpulab::host
