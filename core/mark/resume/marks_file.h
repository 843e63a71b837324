// Reads marks.csv back, which the instructor may have edited in a spreadsheet.
#pragma once

#include "mark/resume/earlier_marking.h"

namespace gpulab::host {

// All of it throws UsageError.
class MarksFile {
public:
    explicit MarksFile(const std::filesystem::path& file);

    std::size_t rows() const { return sheet_.rows(); }
    std::string text(std::size_t row, const std::string& title) const;
    std::optional<double> number(std::size_t row, const std::string& title) const;
    std::vector<std::string> exercises() const;

private:
    std::string name_;
    Sheet sheet_;
    mutable std::map<std::string, std::optional<std::size_t>> columns_; // that have been asked for
};

// A stored marking may have no record of its class, or none of its grades and times. Its other
// files hold what those need.
void read_class_of_format_1(const MarksFile& marks, EarlierMarking& earlier);
void add_records_of_format_1(const std::optional<MarksFile>& marks, EarlierMarking& earlier);

} // namespace gpulab::host
