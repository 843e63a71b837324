#include "report/text_table.h"

#include "common/text.h"
#include "process/tool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace gpulab::host {

namespace {

bool starts_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string format_row(const Row& row, const std::vector<Column>& columns,
                       const std::vector<std::size_t>& widths) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (widths[i] > 0) {
            const std::string padding(widths[i] - width_of(row[i].text), ' ');
            const std::string text = styled(row[i].text, row[i].style);
            line += columns[i].is_numeric ? padding + text : text + padding;
            line += "  ";
        }
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

} // namespace

bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && environment_variable("TERM") != "dumb";
}

std::string styled(std::string_view text, Style style) {
    static const bool has_colour =
        is_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty();
    if (!has_colour || style == Style::plain || text.empty()) {
        return std::string(text);
    }
    return fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), text);
}

std::string one_line(std::string_view text) {
    std::string line = clean_text(text);
    std::ranges::replace_if(
        line, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
    return line;
}

std::string shorten(std::string_view text, std::size_t width) {
    if (width_of(text) <= width) {
        return std::string(text);
    }
    std::size_t end = 0;
    for (std::size_t kept = 0; !starts_character(text[end]) || kept + 3 < width; ++end) {
        kept += starts_character(text[end]) ? 1 : 0;
    }
    return std::string(text.substr(0, end)) + "...";
}

std::string indented(std::string_view text, std::string_view prefix) {
    std::string lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        lines += fmt::format("{}{}\n", prefix, clean_text(text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

std::string first_lines(std::string_view output, std::size_t count, std::string_view prefix,
                        std::string_view rest) {
    std::string text;
    for (; !output.empty() && count > 0; --count) {
        const std::size_t end = std::min(output.find('\n'), output.size());
        text += fmt::format("{}{}\n", prefix, shorten(one_line(output.substr(0, end)), 1000));
        output.remove_prefix(std::min(end + 1, output.size()));
    }
    return output.empty() ? text : text + indented(rest, prefix);
}

std::string text_table(const std::vector<Column>& columns, std::vector<Row> rows,
                       std::string_view indent) {
    std::vector<std::size_t> widths(columns.size());
    for (Row& row : rows) {
        row.resize(columns.size());
        for (std::size_t i = 0; i < row.size(); ++i) {
            row[i].text = one_line(row[i].text);
            widths[i] = std::max(widths[i], width_of(row[i].text));
        }
    }
    Row titles;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        titles.push_back({one_line(columns[i].title), Style::dim});
        widths[i] = widths[i] == 0 ? 0 : std::max(widths[i], width_of(titles[i].text));
    }
    if (!format_row(titles, columns, widths).empty()) {
        rows.insert(rows.begin(), titles);
    }
    std::string text;
    for (const Row& row : rows) {
        text += fmt::format("{}{}\n", indent, format_row(row, columns, widths));
    }
    return text;
}

std::string table_view(const Table& table, std::size_t label_columns, std::string_view indent) {
    std::vector<Column> columns;
    columns.reserve(table.columns.size());
    for (const std::string& title : table.columns) {
        columns.push_back({title, columns.size() >= label_columns});
    }
    std::vector<Row> rows;
    for (const std::vector<std::string>& texts : table.rows) {
        Row& row = rows.emplace_back();
        for (const std::string& text : texts) {
            row.push_back({text});
        }
    }
    return text_table(columns, std::move(rows), indent);
}

} // namespace gpulab::host
