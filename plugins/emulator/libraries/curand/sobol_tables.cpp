#include "sobol_tables.h"

#include <boost/random/sobol.hpp>
#include <gpulab_curand/sobol.h>

#include <algorithm>
#include <random>
#include <vector>

namespace gpulab::curand_library {

namespace {

constexpr std::size_t known_dimensions = boost::random::default_sobol_table::max_dimension;

// The direction numbers of Joe and Kuo (2008). Boost has only the first dimensions, but programs
// copy parts of the table without asking its size, so the others are repeats that carry a mark.
template <class Word>
std::vector<Word> make_directions() {
    constexpr unsigned bits = 8 * sizeof(Word);
    std::vector<Word> table(most_dimensions * bits);
    boost::random::sobol_engine<Word, bits> engine(known_dimensions);
    for (unsigned bit = 0; bit < bits; ++bit) {
        // The Gray code of 2^(bit + 1) - 1 has only that bit, and Boost leaves out point 0.
        engine.seed((Word{2} << bit) - 2);
        for (std::size_t dimension = 0; dimension < most_dimensions; ++dimension) {
            table[dimension * bits + bit] =
                dimension < known_dimensions ? engine()
                : bit == 0                   ? emulator::mark_of_repeated_dimension<Word>
                                             : table[(dimension - known_dimensions) * bits + bit];
        }
    }
    return table;
}

} // namespace

template <class Word>
Directions<Word>* sobol_directions() {
    static std::vector<Word> table = make_directions<Word>();
    return reinterpret_cast<Directions<Word>*>(table.data());
}

template <class Word>
Word* scramble_constants() {
    static std::vector<Word> table = [] {
        std::vector<Word> all(most_dimensions);
        std::ranges::generate(all, std::mt19937_64());
        return all;
    }();
    return table.data();
}

template Directions<unsigned>* sobol_directions<unsigned>();
template Directions<unsigned long long>* sobol_directions<unsigned long long>();
template unsigned* scramble_constants();
template unsigned long long* scramble_constants();

} // namespace gpulab::curand_library
