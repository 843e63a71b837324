// cuRAND's generators, which fill arrays from the states of curand_kernel.h.
#include "mt19937.h"
#include "mtgp32.h"
#include "orderings.h"

#include <cmath>
#include <emulator/library.h>

#include <memory>
#include <optional>
#include <utility>
#include <variant>

using namespace gpulab::curand_library;
using gpulab::emulator::random::maps_singly;

namespace gpulab::curand_library {

using Sequence =
    std::variant<TakingTurns<curandStateXORWOW>, TakingTurns<curandStateMRG32k3a>, FoursInTurn,
                 OneByOne<Mtgp32, Number>, OneByOne<Mt19937, CentredNumber>, ByDimension<unsigned>,
                 ByDimension<unsigned long long>>;

struct Generator {
    curandRngType_t type;
    bool on_host;
    cudaStream_t stream = nullptr;
    Options options;
    std::optional<Sequence> sequence;
    bool is_set_up = false; // for these options

    bool is_quasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
    bool has_64_bits() const { return type >= CURAND_RNG_QUASI_SOBOL64; }
    bool is_xorwow() const { return type <= CURAND_RNG_PSEUDO_XORWOW; }
    bool draws_pairs() const { return type <= CURAND_RNG_PSEUDO_MRG32K3A; }
    bool is_legacy() const { return options.ordering == CURAND_ORDERING_PSEUDO_LEGACY; }
    bool is_twister() const {
        return type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937;
    }
    bool is_scrambled() const {
        return type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 ||
               type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
    }

    bool takes(curandOrdering_t ordering) const {
        const bool is_mt19937 = type == CURAND_RNG_PSEUDO_MT19937;
        switch (ordering) {
        case CURAND_ORDERING_PSEUDO_DEFAULT:
        case CURAND_ORDERING_PSEUDO_LEGACY:
            return !is_quasi();
        case CURAND_ORDERING_PSEUDO_BEST:
            return !is_quasi() && !(is_mt19937 && on_host);
        case CURAND_ORDERING_PSEUDO_DYNAMIC:
            return !is_quasi() && !is_mt19937 && !on_host;
        case CURAND_ORDERING_PSEUDO_SEEDED:
            return is_xorwow();
        default:
            return is_quasi() && ordering == CURAND_ORDERING_QUASI_DEFAULT;
        }
    }

    bool depends_on_gpu() const {
        return options.ordering == (type == CURAND_RNG_PSEUDO_MT19937
                                        ? CURAND_ORDERING_PSEUDO_BEST
                                        : CURAND_ORDERING_PSEUDO_DYNAMIC);
    }

    // At offset 0, Philox keeps its place among the first four values.
    void restart() {
        is_set_up = is_set_up && type == CURAND_RNG_PSEUDO_PHILOX4_32_10 && options.offset == 0;
    }

    template <class Value>
    void set(Value& option, Value value) {
        if (std::exchange(option, value) != value) {
            restart();
        }
    }

    Sequence new_sequence() {
        switch (type) {
        case CURAND_RNG_PSEUDO_DEFAULT:
        case CURAND_RNG_PSEUDO_XORWOW:
            return TakingTurns<curandStateXORWOW>(4096);
        case CURAND_RNG_PSEUDO_MRG32K3A:
            return TakingTurns<curandStateMRG32k3a>(is_legacy() ? 4096 : 81920);
        case CURAND_RNG_PSEUDO_PHILOX4_32_10:
            return FoursInTurn(options);
        case CURAND_RNG_PSEUDO_MTGP32: {
            Mtgp32 twister(options.seed, is_legacy() ? 64 : 192);
            if (sequence && !on_host) {
                twister.finish_round_of(std::get<OneByOne<Mtgp32, Number>>(*sequence).twister);
            }
            return OneByOne<Mtgp32, Number>{twister};
        }
        case CURAND_RNG_PSEUDO_MT19937:
            return OneByOne<Mt19937, CentredNumber>{
                Mt19937(static_cast<std::uint32_t>(options.seed))};
        default:
            return has_64_bits() ? Sequence(ByDimension<unsigned long long>{is_scrambled()})
                                 : Sequence(ByDimension<unsigned>{is_scrambled()});
        }
    }

    template <class T, class Draw>
    void fill(T* out, std::size_t count, Draw draw) {
        if (!std::exchange(is_set_up, true)) {
            sequence = new_sequence();
        }
        std::visit([&](auto& states) { states.fill(options, out, count, draw); }, *sequence);
    }
};

constexpr const char* scrambling = "cuRAND's tables for scrambled Sobol sequences";

} // namespace gpulab::curand_library

// A graph that has captured a call may outlive the handle.
struct curandGenerator_st {
    std::shared_ptr<Generator> state;
};

namespace {

curandStatus_t create(curandGenerator_t* generator, curandRngType_t type, bool on_host) {
    for (const curandRngType_t known :
         {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A,
          CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10,
          CURAND_RNG_QUASI_DEFAULT, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
          CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64}) {
        if (type == known) {
            *generator =
                new curandGenerator_st{std::make_shared<Generator>(Generator{type, on_host})};
            return CURAND_STATUS_SUCCESS;
        }
    }
    return CURAND_STATUS_TYPE_ERROR;
}

// Calls `use`, which returns a status or nothing.
template <class Use>
curandStatus_t with(curandGenerator_t generator, Use use) {
    if (generator == nullptr) {
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    if constexpr (std::is_void_v<decltype(use(*generator->state))>) {
        use(*generator->state);
        return CURAND_STATUS_SUCCESS;
    } else {
        return use(*generator->state);
    }
}

template <class T, class Draw>
curandStatus_t generate(const char* name, curandGenerator_t generator, T* out, std::size_t count,
                        Draw draw) {
    return with(generator, [&](Generator& state) {
        constexpr std::size_t per_turn = count_of<decltype(draw(std::declval<curandState*>()))>;
        if (count % (state.draws_pairs() ? per_turn : state.options.dimensions) != 0) {
            return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
        }
        if (count == 0) {
            return CURAND_STATUS_SUCCESS;
        }
        if (state.is_scrambled()) {
            gpulab_emulator_other_numbers(scrambling);
        } else if (state.depends_on_gpu()) {
            gpulab_emulator_other_numbers("this ordering, which depends on the model of GPU");
        }
        if (state.on_host) {
            state.fill(out, count, draw);
            return CURAND_STATUS_SUCCESS;
        }
        const auto work = [shared = generator->state, out, count, draw] {
            if (gpulab::emulator::writes(out, count * sizeof(T))) {
                shared->fill(out, count, draw);
            }
        };
        return gpulab::emulator::library_call(state.stream, name, work) == cudaSuccess
                   ? CURAND_STATUS_SUCCESS
                   : CURAND_STATUS_LAUNCH_FAILURE;
    });
}

// A draw of normal numbers, each of which then goes through `shape`.
template <class T, class Shape>
auto normal_draw(Shape shape) {
    return [shape]<class State>(State* state) {
        if constexpr (maps_singly<State>) {
            return shape(gpulab::emulator::random::normal_from_point<T>(state));
        } else if constexpr (std::is_same_v<T, float>) {
            const float2 pair = curand_normal2(state);
            return std::array{shape(pair.x), shape(pair.y)};
        } else {
            const double2 pair = curand_normal2_double(state);
            return std::array{shape(pair.x), shape(pair.y)};
        }
    };
}

template <class T>
auto normal(T mean, T deviation) {
    return normal_draw<T>([=](T z) -> T { return mean + deviation * z; });
}

template <class T>
auto log_normal(T mean, T deviation) {
    return normal_draw<T>([=](T z) -> T { return exp(mean + deviation * z); });
}

template <class Word>
curandStatus_t get_directions(Directions<Word>** vectors, int set, int plain, int scrambled) {
    if (set == scrambled) {
        gpulab_emulator_other_numbers(scrambling);
    } else if (set != plain) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    *vectors = sobol_directions<Word>();
    return CURAND_STATUS_SUCCESS;
}

template <class Word>
curandStatus_t get_scramble_constants(Word** constants) {
    gpulab_emulator_other_numbers(scrambling);
    *constants = scramble_constants<Word>();
    return CURAND_STATUS_SUCCESS;
}

} // namespace

curandStatus_t curandGetVersion(int* version) {
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
    return create(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
    return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    return with(generator, [&](Generator&) { delete generator; });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    return with(generator, [&](Generator& state) { state.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
    return with(generator, [&](Generator& state) {
        state.set(state.options.seed, seed);
        return state.is_quasi() ? CURAND_STATUS_TYPE_ERROR : CURAND_STATUS_SUCCESS;
    });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    return with(generator, [&](Generator& state) {
        if (state.is_twister()) {
            return CURAND_STATUS_TYPE_ERROR;
        }
        state.options.offset = offset;
        state.is_set_up = false;
        return CURAND_STATUS_SUCCESS;
    });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
    return with(generator, [&](Generator& state) {
        if (!state.takes(order)) {
            return CURAND_STATUS_OUT_OF_RANGE;
        }
        if (state.type == CURAND_RNG_PSEUDO_MTGP32 && state.sequence && !state.on_host &&
            (order == CURAND_ORDERING_PSEUDO_LEGACY) != state.is_legacy()) {
            gpulab_emulator_other_numbers("a change of ordering for an MTGP32 that is in use");
        }
        state.set(state.options.ordering, order);
        return CURAND_STATUS_SUCCESS;
    });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned dimensions) {
    return with(generator, [&](Generator& state) {
        if (!state.is_quasi()) {
            return CURAND_STATUS_TYPE_ERROR;
        }
        if (dimensions < 1 || dimensions > most_dimensions) {
            return CURAND_STATUS_OUT_OF_RANGE;
        }
        state.options.dimensions = dimensions;
        return CURAND_STATUS_SUCCESS;
    });
}

// States are set up as they are first needed.
curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    return with(generator, [](Generator& state) { state.restart(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
    if (count > 0 && generator != nullptr && generator->state->has_64_bits()) {
        return CURAND_STATUS_TYPE_ERROR;
    }
    return generate(__func__, generator, out, count,
                    [](auto* state) -> unsigned { return curand(state); });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* out,
                                      size_t count) {
    if (count > 0 && generator != nullptr && !generator->state->has_64_bits()) {
        return CURAND_STATUS_TYPE_ERROR;
    }
    return generate(__func__, generator, out, count,
                    [](auto* state) -> unsigned long long { return curand(state); });
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
    return generate(__func__, generator, out, count,
                    [](auto* state) { return curand_uniform(state); });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
    return generate(__func__, generator, out, count, []<class State>(State* state) {
        return std::is_same_v<State, curandStatePhilox4_32_10>
                   ? gpulab::emulator::random::fine_uniform(state)
                   : curand_uniform_double(state);
    });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t count,
                                    float mean, float deviation) {
    return generate(__func__, generator, out, count, normal(mean, deviation));
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                          double mean, double deviation) {
    return generate(__func__, generator, out, count, normal(mean, deviation));
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t count,
                                       float mean, float deviation) {
    return generate(__func__, generator, out, count, log_normal(mean, deviation));
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                             double mean, double deviation) {
    return generate(__func__, generator, out, count, log_normal(mean, deviation));
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* out, size_t count,
                                     double lambda) {
    if (lambda <= 0 || lambda > 400000 || std::isnan(lambda)) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    // cuRAND looks its counts up in tables of its own. Like it, this uses up one number for each.
    gpulab_emulator_other_numbers("cuRAND's tables for curandGeneratePoisson");
    return generate(__func__, generator, out, count, [lambda](auto* state) {
        return gpulab::emulator::random::poisson_from_point(state, lambda);
    });
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors,
                                           curandDirectionVectorSet_t set) {
    return get_directions<unsigned>(vectors, set, CURAND_DIRECTION_VECTORS_32_JOEKUO6,
                                    CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors,
                                           curandDirectionVectorSet_t set) {
    return get_directions<unsigned long long>(vectors, set, CURAND_DIRECTION_VECTORS_64_JOEKUO6,
                                              CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6);
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
    return get_scramble_constants(constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
    return get_scramble_constants(constants);
}
