// results.csv: a row for each case, with a column for each parameter, answer and metric.
#include "report/reports.h"

#include "common/names.h"
#include "common/text.h"
#include "results/verdict.h"

#include <algorithm>

namespace gpulab::host {
namespace {

using Cells = std::vector<std::string>;

// A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe stops that.
// Semicolons and tabs are quoted too, since some spreadsheets split there.
std::string text_cell(std::string_view raw) {
    std::string text = clean_text(raw);
    if (trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0) {
        text.insert(0, 1, '\'');
    }
    if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
        return text;
    }
    std::string cell = "\"";
    for (const char c : text) {
        cell.append(c == '"' ? 2 : 1, c);
    }
    return cell + '"';
}

std::string cell(const Scalar& value) {
    return std::holds_alternative<std::string>(value) ? text_cell(to_text(value)) : to_text(value);
}

// The columns of one of a case's named lists, over all the cases.
template <class T>
class Columns {
public:
    Columns(const Results& results, Named<T> CaseResult::* list) : list_(list) {
        for (const CaseResult& result : results.cases) {
            for (const auto& [name, value] : result.*list) {
                if (std::ranges::find(names_, name) == names_.end()) {
                    names_.push_back(name);
                }
            }
        }
    }

    void add_titles(const std::string& prefix, Cells& row) const {
        for (const std::string& name : names_) {
            row.push_back(text_cell(prefix + name));
        }
    }

    void add_cells(const CaseResult& result, Cells& row) const {
        for (const std::string& name : names_) {
            const T* value = find_named(result.*list_, name);
            row.push_back(value ? cell(*value) : "");
        }
    }

private:
    Named<T> CaseResult::* list_;
    std::vector<std::string> names_;
};

Cells fixed_cells(const Results& results, const CaseResult& result) {
    const DeviceIdentity& device = result.device;
    Cells row;
    for (const std::string_view text : std::initializer_list<std::string_view>{
             result.id, result.lab, result.variant, to_text(result.status), result.reason,
             results.name, device.label, device.name, device.host, device.uuid}) {
        row.push_back(text_cell(text));
    }
    if (const auto& time = result.time) {
        row.insert(row.end(), {text_cell(time->method), cell(time->median_ms), cell(time->spread),
                               std::to_string(time->samples_ms.size())});
    } else {
        row.insert(row.end(), 4, "");
    }
    return row;
}

void append_row(const Cells& row, std::string& text) {
    for (const std::string& entry : row) {
        text.append(entry) += ',';
    }
    text.back() = '\n';
}

} // namespace

std::string csv_line(const std::vector<Scalar>& cells) {
    Cells row(cells.size());
    std::ranges::transform(cells, row.begin(), cell);
    std::string text;
    append_row(row, text);
    return text;
}

std::string csv_report(const Results& results) {
    const Columns params(results, &CaseResult::params);
    const Columns values(results, &CaseResult::values);
    const Columns metrics(results, &CaseResult::metrics);
    Cells titles{"id",          "lab",  "variant", "status", "reason",    "session", "device",
                 "device_name", "host", "uuid",    "method", "median_ms", "spread",  "samples"};
    params.add_titles("param.", titles);
    values.add_titles("value.", titles);
    metrics.add_titles("metric.", titles);
    std::string text;
    append_row(titles, text);
    for (const CaseResult& result : results.cases) {
        Cells row = fixed_cells(results, result);
        params.add_cells(result, row);
        values.add_cells(result, row);
        metrics.add_cells(result, row);
        append_row(row, text);
    }
    return text;
}

} // namespace gpulab::host
