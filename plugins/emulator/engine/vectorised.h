// Loops over lanes are several times faster with AVX2 or AVX-512, which not every x86-64 processor
// has.
#pragma once

#include <cstdlib>

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define GPULAB_HAS_WIDE_COPIES
#endif

namespace gpulab::emulator {

template <auto function, class Signature = decltype(function)>
struct Copies;

template <auto function, class Result, class... Parameters>
struct Copies<function, Result (*)(Parameters...)> {
#ifdef GPULAB_HAS_WIDE_COPIES
    [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] static Result wide(Parameters... arguments) {
        return function(arguments...);
    }
    [[gnu::flatten, gnu::target("avx512f,avx512dq,avx512bw,avx512vl,fma,bmi,bmi2")]] static Result
    widest(Parameters... arguments) {
        return function(arguments...);
    }
#endif
};

// The bits of the widest vectors to use. GPULAB_VECTOR_BITS lowers it, so that each copy can be
// tested.
inline int vector_bits() {
#ifdef GPULAB_HAS_WIDE_COPIES
    __builtin_cpu_init();
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                          __builtin_cpu_supports("bmi2");
    const bool has_avx512 = __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512vl");
    const char* const asked = std::getenv("GPULAB_VECTOR_BITS");
    const long most = asked != nullptr ? std::strtol(asked, nullptr, 10) : 512;
    return has_avx2 && has_avx512 && most >= 512 ? 512 : has_avx2 && most >= 256 ? 256 : 128;
#else
    return 128;
#endif
}

// The copy of the function, and of all that it calls, that suits this processor.
template <auto function>
auto vectorised() {
#ifdef GPULAB_HAS_WIDE_COPIES
    static const int bits = vector_bits();
    return bits == 512   ? &Copies<function>::widest
           : bits == 256 ? &Copies<function>::wide
                         : function;
#else
    return function;
#endif
}

} // namespace gpulab::emulator
