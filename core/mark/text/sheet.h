// A CSV file that is given back byte for byte, apart from what was set or left out.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpulab::host {

class Sheet {
public:
    // Cells may be separated by commas, semicolons or tabs. Throws UsageError.
    explicit Sheet(const std::filesystem::path& file);

    // Row 0 has the titles.
    std::size_t rows() const { return rows_.size(); }
    std::size_t columns(std::size_t row) const { return rows_[row].size(); }
    std::vector<std::string> titles() const;
    // Without quotes or spaces around it. A short row has empty cells at its end.
    std::string cell(std::size_t row, std::size_t column) const;
    // The first of these titles that the sheet has, in any letter case.
    std::optional<std::size_t> find_column(std::initializer_list<std::string_view> wanted) const;

    void set(std::size_t row, std::size_t column, const std::string& text);
    void leave_out_row(std::size_t row) { left_out_rows_.insert(row); }
    void leave_out_column(std::size_t column) { left_out_columns_.insert(column); }
    std::string bytes() const;

private:
    struct Span {
        std::size_t start = 0;
        std::size_t end = 0;
    };

    // Returns where the next row starts, or npos if a quote is never closed.
    std::size_t read_row(std::size_t start, char separator, std::vector<Span>& cells) const;

    std::string bytes_;
    char separator_ = ',';
    std::vector<std::vector<Span>> rows_;
    std::map<std::pair<std::size_t, std::size_t>, std::string> changes_; // by row and column
    std::set<std::size_t> left_out_rows_;
    std::set<std::size_t> left_out_columns_;
};

// gpulab writes an apostrophe before a text that a spreadsheet would take for a formula.
std::string without_formula_guard(const std::string& cell);

// With a decimal point or comma, and the other between the thousands.
std::optional<double> number_in_cell(std::string_view cell);

} // namespace gpulab::host
