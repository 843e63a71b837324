// An exercise that is a whole program, with its own `main`.
#pragma once

#include "check/compiler.h"
#include "mark/text/same_output.h"

namespace gpulab::host {

struct ProgramCase {
    std::vector<std::string> arguments{};
    Named<std::string> inputs{}; // by path in the program's folder
    std::string standard_input{};
    std::string expected{};
    std::string output_file{}; // empty for standard output
    std::uint64_t step_limit = 0;
};

struct Program {
    std::vector<std::string> files{}; // that students hand in, as paths in the handout
    Named<std::string> handout{};     // its source files, with the starters of those
    ProgramRecipe recipe{};
    OutputRules output{};
    std::map<std::string, ProgramCase> cases{}; // by the ids of the suite's
    std::optional<Sources> reference{};
    std::optional<Estimate> reference_estimate{};
    std::vector<std::filesystem::path>
        paths{}; // of all that was read, as the assignment gives them

    // Changes with anything that can change a mark, apart from the limits on counts.
    std::string description() const;
};

// Also gives the suite its name and its cases. Paths start at `folder`. Mistakes are only noted.
// A student's own check is not `for_marking`: it has no hidden case, and may lack the reference.
Program read_program(const YamlNode& node, const std::filesystem::path& folder, bool for_marking,
                     Suite& suite, Mistakes& mistakes);

} // namespace gpulab::host
