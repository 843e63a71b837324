// A 16-bit floating-point type, its pair, and their functions. cuda_fp16.h and cuda_bf16.h each
// include this file, after they define:
//   GPULAB_ONE, GPULAB_TWO   the type and its pair
//   GPULAB_WORD              what the type is called inside functions' names
//   GPULAB_FORMAT            its NarrowFormat
//   GPULAB_PTX_TYPE          its name in PTX
// Plain functions, unlike templates, accept a number wherever CUDA's do.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators
#define GPULAB_PASTE(a, b, c) a##b##c
#define GPULAB_JOIN(a, b, c) GPULAB_PASTE(a, b, c)
#define GPULAB_NAME(before, after) GPULAB_JOIN(before, GPULAB_WORD, after)
#define GPULAB_ONE_RAW GPULAB_JOIN(GPULAB_ONE, _raw, )
#define GPULAB_TWO_RAW GPULAB_JOIN(GPULAB_TWO, _raw, )

GPULAB_BOTH_SIDES_BEGIN

struct GPULAB_ONE_RAW {
    unsigned short x;
};
struct alignas(4) GPULAB_TWO_RAW {
    unsigned short x, y;
};

struct GPULAB_ONE {
    GPULAB_ONE() = default;
    constexpr GPULAB_ONE(GPULAB_ONE_RAW raw) : __x(raw.x) {}
    template <class Number,
              typename std::enable_if<
                  std::is_arithmetic<Number>::value || std::is_enum<Number>::value, int>::type = 0>
    constexpr GPULAB_ONE(Number value)
        : __x(GPULAB_FORMAT::encode(gpulab::emulator::widen(value))) {}
    // From the other 16-bit type.
    template <class Other, class = typename Other::Format,
              typename std::enable_if<!std::is_same<Other, GPULAB_ONE>::value, int>::type = 0>
    constexpr explicit GPULAB_ONE(Other value) : GPULAB_ONE(static_cast<float>(value)) {}

    // As templates, these two leave the type trivially copyable.
    template <class = void>
    GPULAB_ONE(const volatile GPULAB_ONE& other) : __x(other.__x) {}
    template <class = void>
    void operator=(GPULAB_ONE other) volatile {
        __x = other.__x;
    }

    GPULAB_INLINE constexpr operator float() const { return GPULAB_FORMAT::decode(__x); }
    GPULAB_INLINE operator float() const volatile { return GPULAB_FORMAT::decode(__x); }
    constexpr operator GPULAB_ONE_RAW() const { return {__x}; }

    using Format = GPULAB_FORMAT;

protected:
    unsigned short __x; // libcu++ reads it by this name
};

struct alignas(4) GPULAB_TWO {
    GPULAB_ONE x, y;

    GPULAB_TWO() = default;
    constexpr GPULAB_TWO(GPULAB_ONE low, GPULAB_ONE high) : x(low), y(high) {}
    constexpr GPULAB_TWO(GPULAB_TWO_RAW raw) : x(GPULAB_ONE_RAW{raw.x}), y(GPULAB_ONE_RAW{raw.y}) {}
    constexpr operator GPULAB_TWO_RAW() const { return __builtin_bit_cast(GPULAB_TWO_RAW, *this); }
};

// Conversions.

#define GPULAB_DEFINE(Result, name, parameters, ...)                                               \
    inline Result name parameters {                                                                \
        return __VA_ARGS__;                                                                        \
    }
#define GPULAB_FROM(name, Number, r)                                                               \
    GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__##name##2, _##r), (Number a),                          \
                  GPULAB_ONE_RAW{GPULAB_FORMAT::encode(gpulab::emulator::widen(a),                 \
                                                       gpulab::emulator::Rounding::r)})
#define GPULAB_TO(name, Integer, r, whole)                                                         \
    GPULAB_DEFINE(Integer, GPULAB_NAME(__, 2##name##_##r), (GPULAB_ONE a),                         \
                  gpulab::emulator::narrow_to_integer<Integer>(whole(a)))
#define GPULAB_INTEGER(name, Integer, r, whole)                                                    \
    GPULAB_FROM(name, Integer, r) GPULAB_TO(name, Integer, r, whole)
#define GPULAB_ROUNDING_MODE(r, whole)                                                             \
    GPULAB_FROM(float, float, r)                                                                   \
    GPULAB_INTEGER(short, short, r, whole)                                                         \
    GPULAB_INTEGER(ushort, unsigned short, r, whole)                                               \
    GPULAB_INTEGER(int, int, r, whole)                                                             \
    GPULAB_INTEGER(uint, unsigned, r, whole)                                                       \
    GPULAB_INTEGER(ll, long long, r, whole)                                                        \
    GPULAB_INTEGER(ull, unsigned long long, r, whole)

GPULAB_ROUNDING_MODE(rn, rintf)
GPULAB_ROUNDING_MODE(rz, truncf)
GPULAB_ROUNDING_MODE(ru, ceilf)
GPULAB_ROUNDING_MODE(rd, floorf)
GPULAB_TO(char, signed char, rz, truncf)
GPULAB_TO(uchar, unsigned char, rz, truncf)

GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__float2, ), (float a), a)
GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__double2, ), (double a),
              GPULAB_ONE_RAW{GPULAB_FORMAT::from_double(a)})
GPULAB_DEFINE(float, GPULAB_NAME(__, 2float), (GPULAB_ONE a), a)
GPULAB_DEFINE(short, GPULAB_NAME(__, _as_short), (GPULAB_ONE a), __builtin_bit_cast(short, a))
GPULAB_DEFINE(unsigned short, GPULAB_NAME(__, _as_ushort), (GPULAB_ONE a),
              __builtin_bit_cast(unsigned short, a))
GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__short_as_, ), (short a), __builtin_bit_cast(GPULAB_ONE, a))
GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__ushort_as_, ), (unsigned short a), GPULAB_ONE_RAW{a})

GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(make_, 2), (GPULAB_ONE a, GPULAB_ONE b), {a, b})
GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__halves2, 2), (GPULAB_ONE a, GPULAB_ONE b), {a, b})
GPULAB_DEFINE(GPULAB_TWO, GPULAB_JOIN(GPULAB_NAME(__, 2), GPULAB_WORD, 2), (GPULAB_ONE a), {a, a})
GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__float2, 2_rn), (float a), {a, a})
GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__floats2, 2_rn), (float a, float b), {a, b})
GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
GPULAB_DEFINE(float2, GPULAB_NAME(__, 22float2), (GPULAB_TWO a), {a.x, a.y})
GPULAB_DEFINE(GPULAB_TWO, __lowhigh2highlow, (GPULAB_TWO a), {a.y, a.x})

#define GPULAB_SIDE(side, member)                                                                  \
    GPULAB_DEFINE(float, __##side##2float, (GPULAB_TWO a), a.member)                               \
    GPULAB_DEFINE(GPULAB_ONE, GPULAB_NAME(__##side##2, ), (GPULAB_TWO a), a.member)                \
    GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__##side##2, 2), (GPULAB_TWO a), {a.member, a.member})   \
    GPULAB_DEFINE(GPULAB_TWO, GPULAB_NAME(__##side##s2, 2), (GPULAB_TWO a, GPULAB_TWO b),          \
                  {a.member, b.member})
GPULAB_SIDE(low, x)
GPULAB_SIDE(high, y)

// Arithmetic. The expressions see their operands as the floats a and b, and a fused sum as the
// double a.

#define GPULAB_UNARY(one, two, expression)                                                         \
    inline GPULAB_ONE one(GPULAB_ONE x) {                                                          \
        const float a = x;                                                                         \
        return expression;                                                                         \
    }                                                                                              \
    GPULAB_DEFINE(GPULAB_TWO, two, (GPULAB_TWO a), {one(a.x), one(a.y)})
#define GPULAB_BINARY(one, two, expression)                                                        \
    inline GPULAB_ONE one(GPULAB_ONE x, GPULAB_ONE y) {                                            \
        const float a = x, b = y;                                                                  \
        return expression;                                                                         \
    }                                                                                              \
    GPULAB_DEFINE(GPULAB_TWO, two, (GPULAB_TWO a, GPULAB_TWO b), {one(a.x, b.x), one(a.y, b.y)})
#define GPULAB_FMA(suffix, expression)                                                             \
    inline GPULAB_ONE __hfma##suffix(GPULAB_ONE x, GPULAB_ONE y, GPULAB_ONE z) {                   \
        const double a = gpulab::emulator::narrow_fma(x, y, z);                                    \
        return expression;                                                                         \
    }                                                                                              \
    GPULAB_DEFINE(GPULAB_TWO, __hfma2##suffix, (GPULAB_TWO a, GPULAB_TWO b, GPULAB_TWO c),         \
                  {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})
// In a kernel these are one instruction, for a pair too.
#ifdef __CUDA_ARCH__
#define GPULAB_INSTRUCTION(T, Bits, registers, name, text)                                         \
    inline T name(T a, T b) {                                                                      \
        Bits bits = 0;                                                                             \
        asm(text " %0, %1, %2;"                                                                    \
            : "=" registers(bits)                                                                  \
            : registers(__builtin_bit_cast(Bits, a)), registers(__builtin_bit_cast(Bits, b)));     \
        return __builtin_bit_cast(T, bits);                                                        \
    }
#define GPULAB_BASIC(name, suffix, sign)                                                           \
    GPULAB_INSTRUCTION(GPULAB_ONE, unsigned short, "h", __h##name##suffix,                         \
                       #name "." GPULAB_PTX_TYPE)                                                  \
    GPULAB_INSTRUCTION(GPULAB_TWO, unsigned, "r", __h##name##2##suffix,                            \
                       #name "." GPULAB_PTX_TYPE "x2")
#define GPULAB_FUSED(T, Bits, registers, name, pair)                                               \
    inline T name(T a, T b, T c) {                                                                 \
        Bits bits = 0;                                                                             \
        asm("fma.rn." GPULAB_PTX_TYPE pair " %0, %1, %2, %3;"                                      \
            : "=" registers(bits)                                                                  \
            : registers(__builtin_bit_cast(Bits, a)), registers(__builtin_bit_cast(Bits, b)),      \
              registers(__builtin_bit_cast(Bits, c)));                                             \
        return __builtin_bit_cast(T, bits);                                                        \
    }
GPULAB_FUSED(GPULAB_ONE, unsigned short, "h", __hfma, "")
GPULAB_FUSED(GPULAB_TWO, unsigned, "r", __hfma2, "x2")
#undef GPULAB_FUSED
#else
#define GPULAB_BASIC(name, suffix, sign)                                                           \
    GPULAB_BINARY(__h##name##suffix, __h##name##2##suffix, a sign b)
GPULAB_FMA(, a)
#endif
#define GPULAB_SATURATED(value) ((value) > 0 ? ((value) < 1 ? (value) : 1) : 0)
#define GPULAB_ARITHMETIC(name, sign)                                                              \
    GPULAB_BASIC(name, , sign)                                                                     \
    GPULAB_BASIC(name, _rn, sign)                                                                  \
    GPULAB_BINARY(__h##name##_sat, __h##name##2_sat, GPULAB_SATURATED(a sign b))
#define GPULAB_EXTREME(name, a_wins)                                                               \
    GPULAB_BINARY(__h##name, __h##name##2, (a_wins) || isnan(b) ? a : b)                           \
    GPULAB_BINARY(__h##name##_nan, __h##name##2_nan, (a_wins) || isnan(a) ? a : b)
#define GPULAB_MATH(name, expression) GPULAB_UNARY(h##name, h2##name, expression)

GPULAB_ARITHMETIC(add, +)
GPULAB_ARITHMETIC(sub, -)
GPULAB_ARITHMETIC(mul, *)
GPULAB_BINARY(__hdiv, __h2div, a / b)
GPULAB_FMA(_sat, GPULAB_SATURATED(a))
GPULAB_FMA(_relu, a <= 0 ? 0 : a)
GPULAB_EXTREME(max, a > b || (a == b && signbit(b)))
GPULAB_EXTREME(min, a < b || (a == b && signbit(a)))
GPULAB_UNARY(__habs, __habs2, fabs(a))
GPULAB_UNARY(__hneg, __hneg2, -a)
GPULAB_MATH(ceil, ceil(a))
GPULAB_MATH(floor, floor(a))
GPULAB_MATH(rint, rint(a))
GPULAB_MATH(trunc, trunc(a))
GPULAB_MATH(sqrt, sqrt(a))
GPULAB_MATH(rsqrt, 1 / sqrt(a))
GPULAB_MATH(rcp, 1 / a)
GPULAB_MATH(exp, exp(a))
GPULAB_MATH(exp2, exp2(a))
GPULAB_MATH(exp10, exp10(a))
GPULAB_MATH(log, log(a))
GPULAB_MATH(log2, log2(a))
GPULAB_MATH(log10, log10(a))
GPULAB_MATH(sin, sin(a))
GPULAB_MATH(cos, cos(a))
GPULAB_MATH(tanh, tanh(a))
GPULAB_MATH(tanh_approx, tanh(a))

// a * b + c, where each pair is a complex number.
GPULAB_DEFINE(GPULAB_TWO, __hcmadd, (GPULAB_TWO a, GPULAB_TWO b, GPULAB_TWO c),
              {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
               __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})

// Comparisons. Those with a u are also true if either side is NaN.

#define GPULAB_TEST(name, expression)                                                              \
    inline bool __h##name(GPULAB_ONE x, GPULAB_ONE y) {                                            \
        const float a = x, b = y;                                                                  \
        return expression;                                                                         \
    }                                                                                              \
    GPULAB_DEFINE(GPULAB_TWO, __h##name##2, (GPULAB_TWO a, GPULAB_TWO b),                          \
                  {__h##name(a.x, b.x), __h##name(a.y, b.y)})                                      \
    GPULAB_DEFINE(unsigned, __h##name##2_mask, (GPULAB_TWO a, GPULAB_TWO b),                       \
                  (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0))   \
    GPULAB_DEFINE(bool, __hb##name##2, (GPULAB_TWO a, GPULAB_TWO b), __h##name##2_mask(a, b) == ~0U)
#define GPULAB_COMPARISON(name, sign, as_operator)                                                 \
    GPULAB_TEST(name, a sign b && !isunordered(a, b))                                              \
    GPULAB_TEST(name##u, a sign b || isunordered(a, b))                                            \
    GPULAB_DEFINE(bool, operator sign, (GPULAB_ONE a, GPULAB_ONE b), __h##as_operator(a, b))       \
    GPULAB_DEFINE(bool, operator sign, (GPULAB_TWO a, GPULAB_TWO b), __hb##as_operator##2(a, b))

GPULAB_COMPARISON(eq, ==, eq)
GPULAB_COMPARISON(ne, !=, neu)
GPULAB_COMPARISON(lt, <, lt)
GPULAB_COMPARISON(le, <=, le)
GPULAB_COMPARISON(gt, >, gt)
GPULAB_COMPARISON(ge, >=, ge)
GPULAB_DEFINE(bool, __hisnan, (GPULAB_ONE a), a != a)
GPULAB_DEFINE(GPULAB_TWO, __hisnan2, (GPULAB_TWO a), __hneu2(a, a))
GPULAB_DEFINE(int, __hisinf, (GPULAB_ONE a), __builtin_isinf_sign(static_cast<float>(a)))

// Operators and atomics.

#define GPULAB_OPERATOR(T, sign, function)                                                         \
    GPULAB_DEFINE(T, operator sign, (T a, T b), function(a, b))                                    \
    GPULAB_INLINE T& operator sign##=(T & a, T b) {                                                \
        return a = function(a, b);                                                                 \
    }
#define GPULAB_STEP(T, sign, ...)                                                                  \
    GPULAB_INLINE T& operator sign##sign(T & a) {                                                  \
        return a sign## = T{__VA_ARGS__};                                                          \
    }                                                                                              \
    GPULAB_INLINE T operator sign##sign(T& a, int) {                                               \
        const T old = a;                                                                           \
        sign##sign a;                                                                              \
        return old;                                                                                \
    }
#define GPULAB_OPERATORS(T, two, ...)                                                              \
    GPULAB_OPERATOR(T, +, __hadd##two)                                                             \
    GPULAB_OPERATOR(T, -, __hsub##two)                                                             \
    GPULAB_OPERATOR(T, *, __hmul##two)                                                             \
    GPULAB_OPERATOR(T, /, __h##two##div)                                                           \
    GPULAB_STEP(T, +, __VA_ARGS__)                                                                 \
    GPULAB_STEP(T, -, __VA_ARGS__)                                                                 \
    GPULAB_DEFINE(T, operator+, (T a), a)                                                          \
    GPULAB_DEFINE(T, operator-, (T a), __hneg##two(a))
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_OPERATORS(GPULAB_ONE, , 1)
GPULAB_OPERATORS(GPULAB_TWO, 2, 1, 1)

GPULAB_BOTH_SIDES_END

#ifdef __CUDA__
__device__ inline GPULAB_ONE atomicAdd(GPULAB_ONE* address, GPULAB_ONE value) {
    auto bits = __builtin_bit_cast(unsigned short, value);
    asm volatile("atom.add.noftz." GPULAB_PTX_TYPE " %0, [%1], %0;"
                 : "+h"(bits)
                 : "l"(address)
                 : "memory");
    return __builtin_bit_cast(GPULAB_ONE, bits);
}
__device__ inline GPULAB_TWO atomicAdd(GPULAB_TWO* address, GPULAB_TWO value) {
    auto bits = __builtin_bit_cast(unsigned, value);
    asm volatile("atom.add.noftz." GPULAB_PTX_TYPE "x2 %0, [%1], %0;"
                 : "+r"(bits)
                 : "l"(address)
                 : "memory");
    return __builtin_bit_cast(GPULAB_TWO, bits);
}
#endif

#undef GPULAB_OPERATORS
#undef GPULAB_STEP
#undef GPULAB_OPERATOR
#undef GPULAB_COMPARISON
#undef GPULAB_TEST
#undef GPULAB_MATH
#undef GPULAB_EXTREME
#undef GPULAB_ARITHMETIC
#undef GPULAB_SATURATED
#undef GPULAB_BASIC
#undef GPULAB_INSTRUCTION
#undef GPULAB_FMA
#undef GPULAB_BINARY
#undef GPULAB_UNARY
#undef GPULAB_SIDE
#undef GPULAB_ROUNDING_MODE
#undef GPULAB_INTEGER
#undef GPULAB_TO
#undef GPULAB_FROM
#undef GPULAB_DEFINE
#undef GPULAB_TWO_RAW
#undef GPULAB_ONE_RAW
#undef GPULAB_NAME
#undef GPULAB_JOIN
#undef GPULAB_PASTE
#undef GPULAB_PTX_TYPE
#undef GPULAB_FORMAT
#undef GPULAB_WORD
#undef GPULAB_TWO
#undef GPULAB_ONE
