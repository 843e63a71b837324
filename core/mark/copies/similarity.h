// Finds solutions that share most of their own code.
//
// A solution is cut into all its runs of a few tokens. Within a run, a name stands for the distance
// back to its last use, so renaming changes no run (Baker's parameterised matching). Moving a
// function changes only the runs at its ends. An index from runs to solutions then gives the pairs,
// and leaving out the runs that many have keeps the time linear.
#pragma once

#include "mark/copies/tokens.h"

namespace gpulab::host {

struct SimilarPair {
    std::size_t first = 0; // positions among the solutions
    std::size_t second = 0;
    double similarity = 0; // the share of one's own code that the other has too; 1 is all
};

// Code is not a solution's own if it is in `given`, or if much of the class has it.
std::vector<SimilarPair> similar_pairs(std::span<const CodeTokens> solutions,
                                       const CodeTokens& given);

} // namespace gpulab::host
