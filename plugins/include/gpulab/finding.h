// Something wrong with a variant, as data. The host makes the text that the user reads.
#pragma once

#include <gpulab/scalar.h>

#include <optional>

namespace gpulab {

// The first item of an output that is not what it should be.
struct WrongItem {
    std::string array;
    std::uint64_t index = 0;
    Scalar found;
    Scalar expected;
};

struct Finding {
    std::string kind; // in snake_case, such as "wrong_answer"
    std::string message;
    std::string advice{};
    std::optional<WrongItem> item{};
    bool is_warning = false;
};

} // namespace gpulab
