#include "mark/output/checked_files.h"

#include "common/files.h"
#include "common/names.h"
#include "model/json.h"
#include "report/reports.h"
#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// Students' files often differ in their folders only, so the whole path goes into the name.
std::string feedback_name(std::string file, std::set<std::string>& taken) {
    constexpr std::size_t longest = 200;
    file.erase(0, file.size() - std::min(file.size(), longest));
    file.erase(0, file.find_first_not_of("./-"));
    std::ranges::replace_if(
        file, [](unsigned char byte) { return byte == '/' || byte == '\\' || byte < ' '; }, '_');
    std::string name = file;
    for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy) {
        name = fmt::format("{}-{}", file, copy);
    }
    return "feedback/" + name + ".txt";
}

} // namespace

void write_marks(const fs::path& folder, const Suite& suite, std::span<const Mark> marks) {
    create_folder(folder / "feedback");
    std::string csv = "file,verdict,passed,total,reason,feedback,exercise,seed,device,median_ms\n";
    std::set<std::string> taken;
    for (const Mark& mark : marks) {
        const std::string feedback = feedback_name(mark.file, taken);
        write_atomically(folder / feedback, mark.feedback);
        // An empty cell, so that a fault of the machine is never added up as a mark of zero.
        const Scalar none = std::string();
        csv +=
            csv_line({mark.file, std::string(to_text(mark.verdict)),
                      mark.verdict == Grade::machine_fault ? none : Scalar(mark.passed), mark.total,
                      one_line(mark.reason), feedback, suite.name, suite.work.session.seed,
                      mark.device.label, mark.time ? Scalar(mark.time->median_ms) : none});
    }
    write_atomically(folder / "results.csv", csv);
}

std::string marks_to_json(const Suite& suite, std::span<const Mark> marks) {
    Json files = Json::array();
    for (const Mark& value : marks) {
        Json& json = files.emplace_back();
        REQUIRED_KEYS(file, verdict, passed, total, reason, cases);
        if (value.verdict == Grade::machine_fault) {
            json["passed"] = nullptr;
        }
    }
    return to_indented({{"format", results_format},
                        {"exercise", suite.name},
                        {"seed", suite.work.session.seed},
                        {"files", files}}) +
           '\n';
}

std::string marks_view(const Suite& suite, std::span<const Mark> marks) {
    std::vector<Row> rows;
    std::map<std::string_view, std::size_t> counts;
    for (const Mark& mark : marks) {
        ++counts[to_text(mark.verdict)];
        const Style style = mark.verdict == Grade::passed          ? Style::green
                            : mark.verdict == Grade::machine_fault ? Style::yellow
                                                                   : Style::red;
        rows.push_back({{one_line(mark.file)},
                        {std::string(to_text(mark.verdict)), style},
                        {fmt::format("{} of {}", mark.passed, mark.total)},
                        {shorten(one_line(mark.reason), 100)}});
    }
    std::string summary;
    for (const auto& [verdict, count] : counts) {
        summary += fmt::format(", {} {}", count, verdict);
    }
    return fmt::format(
        "{}\n{} with seed {}{}\n",
        text_table({{"file"}, {"verdict"}, {"passed", true}, {"reason"}}, std::move(rows), ""),
        suite.name, suite.work.session.seed, summary);
}

ExitCode exit_code_of(std::span<const Mark> marks) {
    ExitCode code = ExitCode::passed;
    for (const Mark& mark : marks) {
        if (mark.verdict == Grade::machine_fault) {
            code = ExitCode::no_verdict;
        } else if (mark.verdict != Grade::passed) {
            return ExitCode::failed;
        }
    }
    return code;
}

} // namespace gpulab::host
