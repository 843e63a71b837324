#include <gpulab/matrix_market.h>

#include <algorithm>
#include <utility>

namespace gpulab {

namespace {

using std::to_string;

// Spreadsheets put quotes and separators around the words.
std::vector<std::string> words_of(std::string_view banner) {
    constexpr std::string_view gaps = " \t,;\"%";
    std::vector<std::string> words;
    for (std::size_t end = 0, start = 0;
         (start = banner.find_first_not_of(gaps, end)) != std::string_view::npos;) {
        end = banner.find_first_of(gaps, start);
        words.push_back(lower_case(banner.substr(start, end - start)));
    }
    return words;
}

// The place of the banner's word among the names that it may have.
int choose(const DataFile& file, const std::string& word,
           std::initializer_list<std::string_view> names) {
    const auto* found = std::find(names.begin(), names.end(), word);
    if (found == names.end()) {
        std::string allowed;
        for (const std::string_view name : names) {
            allowed.append(allowed.empty() ? "" : " or ").append(name);
        }
        throw FileError(file.path(), file.banner_line(),
                        "the Matrix Market banner has " + in_quotes(word) + " in place of " +
                            allowed);
    }
    return static_cast<int>(found - names.begin());
}

void expect_fields(const DataFile& file, std::size_t count, const char* what) {
    if (file.fields().size() != count) {
        file.fail(std::string(what) + " of this Matrix Market file needs " + to_string(count) +
                  (count == 1 ? " number" : " numbers") + ", and this line has " +
                  to_string(file.fields().size()));
    }
}

} // namespace

MatrixMarket::MatrixMarket(DataFile& file) : file_(file) {
    read_banner();
    read_size();
}

void MatrixMarket::read_banner() {
    const std::vector<std::string> words = words_of(file_.banner());
    if (words.size() < 5) {
        throw FileError(file_.path(), std::max<std::uint64_t>(file_.banner_line(), 1),
                        "a Matrix Market file starts with a banner such as "
                        "'%%MatrixMarket matrix coordinate real general'");
    }
    choose(file_, words[1], {"matrix"});
    is_array_ = choose(file_, words[2], {"coordinate", "array"}) == 1;
    // SciPy writes `unsigned-integer`, which the format lacks.
    const std::string field = words[3] == "unsigned-integer" ? "integer" : words[3];
    field_ = Field{is_array_ ? choose(file_, field, {"real", "integer", "complex"})
                             : choose(file_, field, {"real", "integer", "complex", "pattern"})};
    symmetry_ =
        Symmetry{choose(file_, words[4], {"general", "symmetric", "skew-symmetric", "hermitian"})};
}

void MatrixMarket::read_size() {
    if (!file_.next_row()) {
        file_.fail("the Matrix Market file is cut short before its size");
    }
    expect_fields(file_, is_array_ ? 2 : 3, "the size");
    rows_ = file_.whole(0);
    columns_ = file_.whole(1);
    const std::string size = to_string(rows_) + " x " + to_string(columns_);
    if (symmetry_ != Symmetry::general && rows_ != columns_) {
        file_.fail("a symmetric matrix is square, and this one is " + size);
    }
    if (!is_array_) {
        promised_ = file_.whole(2);
        return;
    }
    if (__builtin_mul_overflow(rows_, columns_, &promised_)) {
        file_.fail("no file can hold an array of " + size + " entries");
    }
    if (symmetry_ != Symmetry::general) {
        const std::uint64_t diagonal = symmetry_ == Symmetry::skew_symmetric ? 0 : rows_;
        promised_ = (promised_ - rows_) / 2 + diagonal;
    }
    array_place_.row = first_stored_row(0);
}

// An array goes column by column, and the symmetric kinds store only its lower triangle.
std::uint64_t MatrixMarket::first_stored_row(std::uint64_t column) const {
    if (symmetry_ == Symmetry::general) {
        return 0;
    }
    return symmetry_ == Symmetry::skew_symmetric ? column + 1 : column;
}

std::optional<MatrixEntry> MatrixMarket::next() {
    if (mirror_) {
        return std::exchange(mirror_, std::nullopt);
    }
    if (!file_.next_row()) {
        if (read_ < promised_) {
            file_.fail("the file is cut short: it has " + to_string(read_) + " of the " +
                       to_string(promised_) + " entries that it declares");
        }
        return std::nullopt;
    }
    if (read_++ == promised_) {
        file_.fail("the file has more entries than the " + to_string(promised_) +
                   " that it declares");
    }
    const MatrixEntry entry = read_entry();
    if (symmetry_ != Symmetry::general && entry.row != entry.column) {
        mirror_ = {entry.column, entry.row,
                   symmetry_ == Symmetry::skew_symmetric ? -entry.value : entry.value,
                   symmetry_ == Symmetry::symmetric ? entry.imaginary : -entry.imaginary};
    }
    return entry;
}

MatrixEntry MatrixMarket::read_entry() {
    const std::size_t indices = is_array_ ? 0 : 2;
    const std::size_t values = field_ == Field::pattern ? 0 : field_ == Field::complex ? 2 : 1;
    expect_fields(file_, indices + values, "an entry");
    MatrixEntry entry = array_place_;
    if (!is_array_) {
        entry.row = read_index(0, "row", rows_);
        entry.column = read_index(1, "column", columns_);
    } else if (++array_place_.row == rows_) {
        array_place_.row = first_stored_row(++array_place_.column);
    }
    entry.value = values > 0 ? file_.real(indices) : 1;
    entry.imaginary = values > 1 ? file_.real(indices + 1) : 0;
    return entry;
}

std::uint64_t MatrixMarket::read_index(std::size_t field, const char* name,
                                       std::uint64_t size) const {
    const std::optional<std::uint64_t> index = to_whole(file_.fields()[field]);
    if (!index || *index < 1 || *index > size) {
        file_.fail(std::string(name) + " index " + in_quotes(file_.fields()[field]) +
                   " is out of range: it goes from 1 to " + to_string(size));
    }
    return *index - 1;
}

} // namespace gpulab
