// Aligned columns and colour for the terminal.
#pragma once

#include "model/result.h"

#include <string>
#include <string_view>
#include <vector>

namespace gpulab::host {

// The values are ANSI codes.
enum class Style { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

bool is_terminal(int descriptor);

// Adds colour if stdout is a terminal and NO_COLOR is not set.
std::string styled(std::string_view text, Style style);

// With no line break or control character.
std::string one_line(std::string_view text);
// At most `width` characters, the last three being dots if some were cut.
std::string shorten(std::string_view text, std::size_t width);
// Puts `prefix` before each line, and ends the last one.
std::string indented(std::string_view text, std::string_view prefix);

// The first lines of what a program printed, each after `prefix`, and then `rest` if there are
// more.
std::string first_lines(std::string_view output, std::size_t count, std::string_view prefix,
                        std::string_view rest);

struct Cell {
    std::string text{};
    Style style = Style::plain;
};

struct Column {
    std::string title{};
    bool is_numeric = false;
};

using Row = std::vector<Cell>;

// Leaves out each column whose cells are all empty, and the titles if there are none.
std::string text_table(const std::vector<Column>& columns, std::vector<Row> rows,
                       std::string_view indent = "  ");

// A table of plain texts, without its title. The columns after the first `label_columns` are
// numbers.
std::string table_view(const Table& table, std::size_t label_columns, std::string_view indent);

} // namespace gpulab::host
