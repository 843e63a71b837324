#include "answer_map.h"

#include <bit>

namespace gpulab::detail {

namespace {

constexpr char right_mark = '.', wrong_mark = 'x', unwritten_mark = '?';
constexpr std::uint64_t most_across = 64, most_down = 16, most_lines_of_flat_map = 4;

struct Pattern {
    const char* name = "";
    std::string advice{};
};

// Those that hold a right item are `first` up to `end`.
struct Span {
    std::uint64_t first = ~0UL;
    std::uint64_t end = 0;

    void add(std::uint64_t index) {
        first = std::min(first, index);
        end = std::max(end, index + 1);
    }
};

class Marks {
public:
    explicit Marks(const Answers& answers)
        : answers_(answers), marks_(answers.size, right_mark),
          columns_(answers.shape.size() > 1 ? answers.shape.back() : answers.size),
          rows_(answers.size / columns_) {
        parallel_for(answers.size, default_grain, [&](std::uint64_t begin, std::uint64_t end) {
            for (std::uint64_t i = begin; i < end; ++i) {
                marks_[i] = answers.fits(i, i)        ? right_mark
                            : answers.is_unwritten(i) ? unwritten_mark
                                                      : wrong_mark;
            }
        });
    }

    // A cell stands for a power of two of items each way, so that tiles line up with cells. A cell
    // shows the worst of its items.
    AnswerMap map() const {
        const bool is_flat = rows_ == 1;
        const auto per_cell = [](std::uint64_t items, std::uint64_t cells) {
            return std::bit_ceil((items + cells - 1) / cells);
        };
        AnswerMap map{is_flat ? 0 : per_cell(rows_, most_down),
                      per_cell(columns_, most_across * (is_flat ? most_lines_of_flat_map : 1))};
        for (std::uint64_t i = 0; i < marks_.size(); ++i) {
            const std::uint64_t across = i % columns_ / map.cell_columns;
            const std::uint64_t down =
                is_flat ? across / most_across : i / columns_ / map.cell_rows;
            map.lines.resize(std::max(map.lines.size(), down + 1));
            std::string& line = map.lines[down];
            line.resize(std::max(line.size(), across % most_across + 1), right_mark);
            char& cell = line[across % most_across];
            cell = cell == wrong_mark || marks_[i] == right_mark ? cell : marks_[i];
        }
        return map;
    }

    bool are_all_alike() const { return marks_.find_first_not_of(marks_[0]) == std::string::npos; }

    Pattern pattern() const {
        for (const auto find : {&Marks::moved_items, &Marks::margins, &Marks::every_nth}) {
            if (Pattern found = (this->*find)(); !found.advice.empty()) {
                return found;
            }
        }
        return {};
    }

private:
    // Whether the wrong items would be right at the index that `home` gives each. It gives one past
    // the output for an item that has none. A few items would fit by chance.
    bool belong_at(auto home) const {
        constexpr std::uint64_t fewest = 4, enough = 4096;
        std::uint64_t fitting = 0, homeless = 0;
        for (std::uint64_t i = 0; i < marks_.size() && fitting < enough; ++i) {
            if (marks_[i] != wrong_mark) {
                continue;
            }
            if (const std::uint64_t index = home(i); index >= marks_.size()) {
                ++homeless;
            } else if (answers_.fits(index, i)) {
                ++fitting;
            } else {
                return false;
            }
        }
        return fitting >= fewest && fitting >= homeless;
    }

    Pattern moved_items() const {
        const std::uint64_t none = marks_.size();
        if (rows_ > 1 &&
            belong_at([&](std::uint64_t i) { return i % rows_ * columns_ + i / rows_; })) {
            return {"transposed",
                    "The values are right, but transposed. Look for a row and a column "
                    "that have changed places in an index."};
        }
        for (std::uint64_t tile = 64; rows_ > 1 && tile >= 4; tile /= 2) {
            if (belong_at([&](std::uint64_t i) {
                    const std::uint64_t row = i / columns_, column = i % columns_;
                    const std::uint64_t across = column / tile * tile + row % tile;
                    return across < columns_
                               ? (row / tile * tile + column % tile) * columns_ + across
                               : none;
                })) {
                return {"transposed", text("Each tile of ", tile, " x ", tile,
                                           " is transposed. Look for "
                                           "threadIdx.x and threadIdx.y in each other's place.")};
            }
        }
        for (const bool is_late : {true, false}) {
            const char* const side = is_late ? "before" : "after";
            const std::uint64_t step = is_late ? ~0UL : 1;
            if (belong_at([&](std::uint64_t i) {
                    return i % columns_ + step < columns_ ? i + step : none;
                })) {
                return {"off_by_one", text("Each wrong item has the value of the one ", side,
                                           " it. Look for an index that is off by one.")};
            }
            if (rows_ > 1 && belong_at([&](std::uint64_t i) { return i + step * columns_; })) {
                return {"off_by_one", text("Each wrong row has the values of the one ", side,
                                           " it. Look for a row's index that is off by one.")};
            }
        }
        return {};
    }

    // The size of tile of which `end` is the last whole multiple, or 0.
    static std::uint64_t tile_ending_at(std::uint64_t end, std::uint64_t size) {
        const std::uint64_t tile = std::min<std::uint64_t>(end & (0 - end), 1024);
        return tile >= 8 && size - end < tile ? tile : 0;
    }

    // All is right within a rectangle, and nothing outside it.
    Pattern margins() const {
        Span rows, columns;
        std::uint64_t right = 0;
        for (std::uint64_t i = 0; i < marks_.size(); ++i) {
            if (marks_[i] == right_mark) {
                rows.add(i / columns_);
                columns.add(i % columns_);
                ++right;
            }
        }
        if (right == 0 || right != (rows.end - rows.first) * (columns.end - columns.first)) {
            return {};
        }
        const std::string column = rows_ > 1 ? "column" : "item";
        std::string sides;
        bool is_thin = true, is_past_tiles = rows.first == 0 && columns.first == 0;
        for (const auto& [span, size, name] :
             {std::tuple(rows, rows_, std::string("row")), {columns, columns_, column}}) {
            for (const auto& [which, count] :
                 {std::pair("first", span.first), {"last", size - span.end}}) {
                sides += count == 0 ? ""
                                    : text(sides.empty() ? "the " : " and the ", which, " ",
                                           count == 1 ? name : text(count, " ", name, "s"));
                is_thin = is_thin && (count <= 1 || 4 * count <= size);
            }
            is_past_tiles =
                is_past_tiles && (span.end == size || tile_ending_at(span.end, size) != 0);
        }
        if (is_past_tiles) {
            return {"partial_tile", text("Only the last, partial block or tile is wrong: ", sides,
                                         marks_.back() == unwritten_mark
                                             ? ". Round the number of blocks or tiles up, and "
                                               "check the test at the edge."
                                             : ". Check its indices, and the test at the edge.")};
        }
        if (is_thin) {
            return {
                "edge",
                text("Only the edge is wrong: ", sides,
                     ". Check the bounds in each test and loop, and what is read beyond them.")};
        }
        if (rows.first != 0 || columns.first != 0) {
            return {};
        }
        return {"part", text("All is right but ", sides,
                             ". Check the size of the grid, and that the index uses blockIdx.")};
    }

    // As at the same end of each block.
    Pattern every_nth() const {
        std::vector<std::uint64_t> wrong;
        for (std::uint64_t i = 0; rows_ == 1 && i < marks_.size(); ++i) {
            if (marks_[i] != right_mark) {
                wrong.push_back(i);
            }
        }
        const std::uint64_t step = wrong.size() >= 3 ? wrong[1] - wrong[0] : 0;
        const auto is_other_step = [&](std::uint64_t a, std::uint64_t b) { return b - a != step; };
        if (step < 2 || std::ranges::adjacent_find(wrong, is_other_step) != wrong.end()) {
            return {};
        }
        return {"periodic", text("One item in every ", step, " is wrong, from item ", wrong[0],
                                 " on. Look at what one thread of each block or warp does.")};
    }

    const Answers& answers_;
    std::string marks_;
    const std::uint64_t columns_;
    const std::uint64_t rows_;
};

} // namespace

std::string map_answers(WrongItem& item, const Answers& answers) {
    const Marks output(answers);
    Pattern pattern = output.pattern();
    item.map = output.are_all_alike() && pattern.advice.empty() ? AnswerMap() : output.map();
    item.pattern = pattern.name;
    return std::move(pattern.advice);
}

} // namespace gpulab::detail
