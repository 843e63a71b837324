// cuRAND's generators, which fill arrays from the states of curand_kernel.h.
#include "orderings.h"

#include <emulator/library.h>

#include <memory>

using namespace gpulab::curand_library;
using gpulab::emulator::random::is_sobol;

namespace {

struct Generator {
    curandRngType_t type;
    bool on_host;
    cudaStream_t stream = nullptr;
    unsigned dimensions = 1;
    Position position;
    TakingTurns<curandStateXORWOW, 4096> xorwow;
    TakingTurns<curandStateMRG32k3a, 81920> mrg;
    FoursInTurn philox;

    bool is_quasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
    bool has_64_bits() const { return type >= CURAND_RNG_QUASI_SOBOL64; }
    // The two Mersenne Twisters are stood in for by XORWOW.
    bool takes_turns() const { return !is_quasi() && type != CURAND_RNG_PSEUDO_PHILOX4_32_10; }

    template <class T, class Draw>
    void fill(T* out, std::size_t count, Draw draw) {
        const bool scrambled = type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 ||
                               type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
        if (has_64_bits()) {
            fill_from_sobol<unsigned long long>(position, scrambled, dimensions, out, count, draw);
        } else if (is_quasi()) {
            fill_from_sobol<unsigned>(position, scrambled, dimensions, out, count, draw);
        } else if (!takes_turns()) {
            philox.fill(position, out, count, draw);
        } else if (type == CURAND_RNG_PSEUDO_MRG32K3A) {
            mrg.fill(position, out, count, draw);
        } else {
            xorwow.fill(position, out, count, draw);
        }
    }
};

} // namespace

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
        if (count % (state.takes_turns() ? per_turn : state.dimensions) != 0) {
            return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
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
        if constexpr (is_sobol<State>) {
            return shape(static_cast<T>(curand_normal_double(state)));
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
        state.position.seed = seed;
        return state.is_quasi() ? CURAND_STATUS_TYPE_ERROR : CURAND_STATUS_SUCCESS;
    });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    return with(generator, [&](Generator& state) { state.position.offset = offset; });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
    return with(generator, [&](Generator& state) {
        const bool fits = state.is_quasi() ? order == CURAND_ORDERING_QUASI_DEFAULT
                                           : order >= CURAND_ORDERING_PSEUDO_BEST &&
                                                 order <= CURAND_ORDERING_PSEUDO_DYNAMIC;
        return fits ? CURAND_STATUS_SUCCESS : CURAND_STATUS_OUT_OF_RANGE;
    });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned dimensions) {
    return with(generator, [&](Generator& state) {
        if (!state.is_quasi()) {
            return CURAND_STATUS_TYPE_ERROR;
        }
        if (dimensions < 1 || dimensions > 20000) {
            return CURAND_STATUS_OUT_OF_RANGE;
        }
        state.dimensions = dimensions;
        return CURAND_STATUS_SUCCESS;
    });
}

// States are set up as they are first needed.
curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    return with(generator, [](Generator&) {});
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
    if (generator != nullptr && generator->state->has_64_bits()) {
        return CURAND_STATUS_TYPE_ERROR;
    }
    return generate(__func__, generator, out, count,
                    [](auto* state) -> unsigned { return curand(state); });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* out,
                                      size_t count) {
    if (generator != nullptr && !generator->state->has_64_bits()) {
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
    return generate(__func__, generator, out, count,
                    [lambda](auto* state) { return curand_poisson(state, lambda); });
}
