// C's maths functions. Where the host's error is above CUDA's documented one, they are worked out
// in the next wider type.
#include "natives.h"

#include <cmath>

namespace gpulab::emulator {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define SHAPED(name, Result, ...)                                                                  \
    {#name,                                                                                        \
     [](NativeCall& call) {                                                                        \
         using T = double;                                                                         \
         call_plain(call, static_cast<Result (*)(__VA_ARGS__)>(::name));                           \
     }},                                                                                           \
    {                                                                                              \
        #name "f", [](NativeCall& call) {                                                          \
            using T = float;                                                                       \
            call_plain(call, static_cast<Result (*)(__VA_ARGS__)>(::name##f));                     \
        }                                                                                          \
    }
#define UNARY(name) SHAPED(name, T, T)
#define WIDENED(name)                                                                              \
    {#name,                                                                                        \
     [](NativeCall& call) {                                                                        \
         call_plain(call, +[](double x) { return static_cast<double>(::name##l(x)); });            \
     }},                                                                                           \
    {                                                                                              \
        #name "f", [](NativeCall& call) {                                                          \
            call_plain(                                                                            \
                call,                                                                              \
                +[](float x) { return static_cast<float>(::name(static_cast<double>(x))); });      \
        }                                                                                          \
    }
#define BINARY(name) SHAPED(name, T, T, T)
// NOLINTEND(bugprone-macro-parentheses)

const NativeTable& maths_functions() {
    static const NativeTable& table =
        *new NativeTable{UNARY(acos),
                         UNARY(acosh),
                         UNARY(asin),
                         UNARY(asinh),
                         UNARY(atan),
                         UNARY(atanh),
                         WIDENED(cbrt),
                         UNARY(cos),
                         WIDENED(cosh),
                         UNARY(erf),
                         WIDENED(erfc),
                         UNARY(exp),
                         WIDENED(exp10),
                         UNARY(exp2),
                         UNARY(expm1),
                         WIDENED(j0),
                         WIDENED(j1),
                         WIDENED(lgamma),
                         UNARY(log),
                         WIDENED(log10),
                         UNARY(log1p),
                         UNARY(log2),
                         UNARY(logb),
                         UNARY(round),
                         UNARY(sin),
                         UNARY(sinh),
                         UNARY(tan),
                         WIDENED(tanh),
                         WIDENED(tgamma),
                         WIDENED(y0),
                         WIDENED(y1),
                         {"nan", [](NativeCall& call) { call.set_result(std::nan("")); }},
                         {"nanf", [](NativeCall& call) { call.set_result(std::nanf("")); }},
                         BINARY(atan2),
                         BINARY(fdim),
                         BINARY(fmod),
                         BINARY(hypot),
                         BINARY(nextafter),
                         BINARY(pow),
                         BINARY(remainder),
                         SHAPED(frexp, T, T, int*),
                         SHAPED(ilogb, int, T),
                         SHAPED(jn, T, int, T),
                         SHAPED(yn, T, int, T),
                         SHAPED(ldexp, T, T, int),
                         SHAPED(scalbn, T, T, int),
                         SHAPED(scalbln, T, T, long),
                         SHAPED(lrint, long, T),
                         SHAPED(llrint, long long, T),
                         SHAPED(lround, long, T),
                         SHAPED(llround, long long, T),
                         SHAPED(modf, T, T, T*),
                         SHAPED(remquo, T, T, T, int*),
                         SHAPED(sincos, void, T, T*, T*)};
    return table;
}

#undef SHAPED
#undef BINARY
#undef WIDENED
#undef UNARY

} // namespace gpulab::emulator
