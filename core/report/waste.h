// The source lines that waste most, in plain words.
#pragma once

#include "model/profile.h"

namespace gpulab::host {

struct Waste {
    const CountedLine* line;
    std::string words; // they follow the line's name: "stores 32 sectors a request where ..."
    double amount;
};

// The largest first.
std::vector<Waste> wastes_of(const std::vector<CountedLine>& lines);

// The first few, each with its source line. Empty if there are none.
std::string waste_view(const Profile& profile, std::size_t most, std::string_view indent);

} // namespace gpulab::host
