// Something wrong with a variant, as data. The host makes the text that the user reads.
#pragma once

#include <gpulab/scalar.h>

#include <optional>
#include <vector>

namespace gpulab {

// A small picture of an output: '.' is right, 'x' is wrong, and '?' was never written.
struct AnswerMap {
    std::uint64_t cell_rows =
        0; // for which one character stands; 0 in a flat array, whose lines wrap
    std::uint64_t cell_columns = 0;
    std::vector<std::string> lines{};
};

// The first item of an output that is not what it should be.
struct WrongItem {
    std::string array;
    std::uint64_t index = 0;
    Scalar found;
    Scalar expected;
    AnswerMap map{};
    std::string pattern{}; // of all the wrong items, such as "transposed"
};

struct Finding {
    std::string kind; // in snake_case, such as "wrong_answer"
    std::string message;
    std::string advice{};
    std::optional<WrongItem> item{};
    bool is_warning = false;
};

} // namespace gpulab
