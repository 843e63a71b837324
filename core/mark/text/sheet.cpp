#include "mark/text/sheet.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/numbers.h"
#include "mark/text/spelling.h"

#include <boost/algorithm/string/replace.hpp>
#include <byte_order_mark.h>
#include <fmt/format.h>

#include <functional>
#include <utility>

namespace gpulab::host {

Sheet::Sheet(const std::filesystem::path& file) : bytes_(read_file(file)) {
    if (bytes_.find('\0') != std::string::npos) {
        throw UsageError(fmt::format("{} is not a CSV file in UTF-8; if it is a workbook or is in "
                                     "UTF-16, save it as 'CSV UTF-8'",
                                     file.string()));
    }
    std::size_t start = bytes_.size() - without_byte_order_mark(bytes_).size();
    // Excel may name the separator on a first line of its own.
    if (bytes_.compare(start, 4, "sep=") == 0) {
        start = std::min(bytes_.find_first_of("\r\n", start), bytes_.size());
    }
    start = std::min(bytes_.find_first_not_of("\r\n", start), bytes_.size());
    std::size_t most_titles = 0;
    for (const char separator : {',', ';', '\t'}) {
        std::vector<Span> titles;
        read_row(start, separator, titles);
        if (titles.size() > most_titles) {
            most_titles = titles.size();
            separator_ = separator;
        }
    }
    do {
        const std::size_t next = read_row(start, separator_, rows_.emplace_back());
        if (next == std::string::npos) {
            throw UsageError(fmt::format(
                "{}:{}: a quote in this row is never closed", file.string(),
                1 + std::ranges::count(std::string_view(bytes_).substr(0, start), '\n')));
        }
        start = next;
    } while (start < bytes_.size());
}

std::size_t Sheet::read_row(std::size_t start, char separator, std::vector<Span>& cells) const {
    const std::string ends{separator, '\r', '\n'};
    for (std::size_t at = start;; start = ++at) {
        // A doubled quote reads as the end of one quoted piece and the start of the next.
        while (at < bytes_.size() && bytes_[at] == '"') {
            at = bytes_.find('"', at + 1);
            if (at++ == std::string::npos) {
                return std::string::npos;
            }
        }
        at = std::min(bytes_.find_first_of(ends, at), bytes_.size());
        cells.push_back({start, at});
        if (bytes_[at] != separator) {
            return at + (bytes_.compare(at, 2, "\r\n") == 0 ? 2 : 1);
        }
    }
}

std::vector<std::string> Sheet::titles() const {
    std::vector<std::string> titles;
    titles.reserve(rows_[0].size());
    for (std::size_t column = 0; column < rows_[0].size(); ++column) {
        titles.push_back(cell(0, column));
    }
    return titles;
}

std::string Sheet::cell(std::size_t row, std::size_t column) const {
    if (column >= rows_[row].size()) {
        return "";
    }
    const auto [start, end] = rows_[row][column];
    std::string text(trim(std::string_view(bytes_).substr(start, end - start)));
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
        text = boost::replace_all_copy(text.substr(1, text.size() - 2), "\"\"", "\"");
    }
    return std::string(trim(text));
}

std::optional<std::size_t>
Sheet::find_column(std::initializer_list<std::string_view> wanted) const {
    const std::vector<std::string> headings = titles();
    for (const std::string_view title : wanted) {
        if (const auto found =
                std::ranges::find_if(headings, std::bind_front(could_be_same, title));
            found != headings.end()) {
            return found - headings.begin();
        }
    }
    return std::nullopt;
}

void Sheet::set(std::size_t row, std::size_t column, const std::string& text) {
    const bool needs_quotes =
        text.find_first_of(std::string{separator_, '"', '\r', '\n'}) != std::string::npos;
    changes_[{row, column}] =
        needs_quotes ? '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"' : text;
}

std::string Sheet::bytes() const {
    std::string result = bytes_.substr(0, rows_[0][0].start);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (left_out_rows_.contains(row)) {
            continue;
        }
        std::vector<std::string> cells;
        for (const auto [start, end] : rows_[row]) {
            cells.push_back(bytes_.substr(start, end - start));
        }
        for (auto change = changes_.lower_bound({row, 0});
             change != changes_.end() && change->first.first == row; ++change) {
            cells.resize(std::max(cells.size(), change->first.second + 1));
            cells[change->first.second] = change->second;
        }
        std::string between;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!left_out_columns_.contains(column)) {
                result += std::exchange(between, {separator_}) + cells[column];
            }
        }
        const std::size_t end = rows_[row].back().end;
        result.append(bytes_, end,
                      (row + 1 < rows_.size() ? rows_[row + 1][0].start : bytes_.size()) - end);
    }
    return result;
}

std::string without_formula_guard(const std::string& cell) {
    return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
}

std::optional<double> number_in_cell(std::string_view cell) {
    std::string text = folded(cell);
    if (text.find(',') != std::string::npos && text.find('.') != std::string::npos) {
        std::erase(text, text.rfind(',') < text.rfind('.') ? ',' : '.');
    }
    std::ranges::replace(text, ',', '.');
    return parse_real(text);
}

} // namespace gpulab::host
