// The vector types, with a GPU's sizes and alignments. This header is also C.
#pragma once

#if defined(__cplusplus) && __cplusplus >= 201402L
#define GPULAB_MAKER constexpr
#else
#define GPULAB_MAKER static inline
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GPULAB_VECTOR(Vector, T, bytes, parameters, ...)                                           \
    typedef struct __attribute__((aligned(bytes))) Vector {                                        \
        T __VA_ARGS__;                                                                             \
    } Vector;                                                                                      \
    GPULAB_MAKER Vector make_##Vector parameters {                                                 \
        const Vector made = {__VA_ARGS__};                                                         \
        return made;                                                                               \
    }
#define GPULAB_FOUR(Vector, T, bytes)                                                              \
    GPULAB_VECTOR(Vector, T, bytes, (T x, T y, T z, T w), x, y, z, w)
#define GPULAB_VECTORS(name, T)                                                                    \
    GPULAB_VECTOR(name##1, T, sizeof(T), (T x), x)                                                 \
    GPULAB_VECTOR(name##2, T, 2 * sizeof(T), (T x, T y), x, y)                                     \
    GPULAB_VECTOR(name##3, T, sizeof(T), (T x, T y, T z), x, y, z)                                 \
    GPULAB_FOUR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#define GPULAB_WIDE_VECTORS(name, T)                                                               \
    GPULAB_VECTORS(name, T) GPULAB_FOUR(name##4_16a, T, 16) GPULAB_FOUR(name##4_32a, T, 32)
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_VECTORS(char, signed char)
GPULAB_VECTORS(uchar, unsigned char)
GPULAB_VECTORS(short, short)
GPULAB_VECTORS(ushort, unsigned short)
GPULAB_VECTORS(int, int)
GPULAB_VECTORS(uint, unsigned)
GPULAB_WIDE_VECTORS(long, long)
GPULAB_WIDE_VECTORS(ulong, unsigned long)
GPULAB_WIDE_VECTORS(longlong, long long)
GPULAB_WIDE_VECTORS(ulonglong, unsigned long long)
GPULAB_VECTORS(float, float)
GPULAB_WIDE_VECTORS(double, double)
#undef GPULAB_WIDE_VECTORS
#undef GPULAB_VECTORS
#undef GPULAB_FOUR
#undef GPULAB_VECTOR
#undef GPULAB_MAKER

#ifdef __cplusplus
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
#endif
