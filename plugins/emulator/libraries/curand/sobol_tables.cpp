// The direction numbers of Joe and Kuo (2008), from Boost, in cuRAND's layout.
#include <curand.h>

#include <boost/random/sobol.hpp>

#include <random>
#include <vector>

namespace {

// Programs copy parts of cuRAND's tables without asking their size, so these are as long.
constexpr std::size_t dimensions = 20000;
constexpr std::size_t known_dimensions = boost::random::default_sobol_table::max_dimension;

template <class Word>
std::vector<Word> make_directions() {
    constexpr unsigned bits = 8 * sizeof(Word);
    std::vector<Word> table(dimensions * bits);
    boost::random::sobol_engine<Word, bits> engine(known_dimensions);
    for (unsigned bit = 0; bit < bits; ++bit) {
        // The Gray code of 2^(bit + 1) - 1 has only that bit, and Boost leaves out point 0.
        engine.seed((Word{2} << bit) - 2);
        for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
            table[dimension * bits + bit] =
                dimension < known_dimensions ? engine()
                                             : table[(dimension - known_dimensions) * bits + bit];
        }
    }
    return table;
}

template <class Word, std::size_t bits>
curandStatus_t get_directions(Word (**vectors)[bits], bool is_known_set) {
    if (!is_known_set) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    static std::vector<Word> table = make_directions<Word>();
    *vectors = reinterpret_cast<Word(*)[bits]>(table.data());
    return CURAND_STATUS_SUCCESS;
}

template <class Word>
curandStatus_t get_scramble_constants(Word** constants) {
    static std::vector<Word> table = [] {
        std::vector<Word> words(dimensions);
        std::mt19937_64 engine;
        for (Word& word : words) {
            word = static_cast<Word>(engine());
        }
        return words;
    }();
    *constants = table.data();
    return CURAND_STATUS_SUCCESS;
}

} // namespace

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors,
                                           curandDirectionVectorSet_t set) {
    return get_directions(vectors, set == CURAND_DIRECTION_VECTORS_32_JOEKUO6 ||
                                       set == CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors,
                                           curandDirectionVectorSet_t set) {
    return get_directions(vectors, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6 ||
                                       set == CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6);
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
    return get_scramble_constants(constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
    return get_scramble_constants(constants);
}
