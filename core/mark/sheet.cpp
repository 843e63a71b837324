#include "mark/sheet.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace gpulab::host {

Sheet::Sheet(const std::filesystem::path& file) : bytes_(read_file(file)) {
    if (bytes_.find('\0') != std::string::npos) {
        throw UsageError(fmt::format("{} is not a CSV file in UTF-8; if it is a workbook or is in "
                                     "UTF-16, save it as 'CSV UTF-8'",
                                     file.string()));
    }
    std::size_t start = bytes_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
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

void Sheet::set(std::size_t row, std::size_t column, const std::string& text) {
    const bool needs_quotes =
        text.find_first_of(std::string{separator_, '"', '\r', '\n'}) != std::string::npos;
    changes_[{row, column}] =
        needs_quotes ? '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"' : text;
}

std::string Sheet::bytes() const {
    std::string result;
    std::size_t copied = 0;
    std::pair<std::size_t, std::size_t> previous;
    for (const auto& [place, text] : changes_) {
        const auto [row, column] = place;
        const std::size_t last = rows_[row].size() - 1;
        const Span span = rows_[row][std::min(column, last)];
        result.append(bytes_, copied, (column > last ? span.end : span.start) - copied);
        if (column > last) {
            result.append(column - std::max(last, previous.first == row ? previous.second : 0),
                          separator_);
        }
        result += text;
        copied = span.end;
        previous = place;
    }
    return result.append(bytes_, copied);
}

} // namespace gpulab::host
