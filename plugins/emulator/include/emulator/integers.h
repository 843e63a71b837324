// Integer intrinsics, and min and max.
#pragma once

#include "packed_integers.h"
#include "vectors.h"

#include <type_traits>

inline int __popc(unsigned x) {
    return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
inline int __ffs(unsigned x) {
    return __builtin_ffs(static_cast<int>(x));
}
inline int __ffsll(unsigned long long x) {
    return __builtin_ffsll(static_cast<long long>(x));
}
inline int __clz(unsigned x) {
    return x == 0 ? 32 : __builtin_clz(x);
}
inline int __clzll(unsigned long long x) {
    return x == 0 ? 64 : __builtin_clzll(x);
}

inline unsigned long long __brevll(unsigned long long x) {
    return __builtin_bitreverse64(x);
}
inline unsigned __brev(unsigned x) {
    return __builtin_bitreverse32(x);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    return __nvvm_prmt(low, high, selector & 0x7777);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return (uint64_t{high} << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return (uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift % 32);
}

inline int __mulhi(int a, int b) {
    return static_cast<int>(int64_t{a} * b >> 32);
}
inline unsigned __umulhi(unsigned a, unsigned b) {
    return uint64_t{a} * b >> 32;
}
inline long long __mul64hi(long long a, long long b) {
    return static_cast<long long>(__int128_t{a} * b >> 64);
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return __uint128_t{a} * b >> 64;
}
inline int __mul24(int a, int b) {
    return static_cast<int>(int64_t{a << 8 >> 8} * (b << 8 >> 8));
}
inline unsigned __umul24(unsigned a, unsigned b) {
    return (a & 0xffffff) * (b & 0xffffff);
}
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
    return sum + (a > b ? a - b : b - a);
}
inline unsigned __sad(int a, int b, unsigned sum) {
    return sum + (a > b ? 0U + a - b : 0U + b - a);
}

// Averages that cannot overflow, rounded down and, with an r, up.
inline int __hadd(int a, int b) {
    return static_cast<int>((int64_t{a} + b) >> 1);
}
inline int __rhadd(int a, int b) {
    return static_cast<int>((int64_t{a} + b + 1) >> 1);
}
inline unsigned __uhadd(unsigned a, unsigned b) {
    return (uint64_t{a} + b) >> 1;
}
inline unsigned __urhadd(unsigned a, unsigned b) {
    return (uint64_t{a} + b + 1) >> 1;
}

// The place of set bit number `offset`, counting from `base` upwards or, if negative, downwards.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) {
        return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    }
    const int step = offset > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step) {
        offset -= (mask >> place & 1) != 0 ? step : 0;
        if (offset == 0) {
            return place;
        }
    }
    return ~0U;
}

inline unsigned short __nv_bswap16(unsigned short x) {
    return __builtin_bswap16(x);
}
inline unsigned __nv_bswap32(unsigned x) {
    return __builtin_bswap32(x);
}
inline unsigned long long __nv_bswap64(unsigned long long x) {
    return __builtin_bswap64(x);
}

// As templates these give way to std::min and to a program's own. A NaN loses, as in fmin.
template <class A, class B, class Common = decltype(A{} + B{})>
    requires std::is_arithmetic_v<Common>
constexpr Common min(A a, B b) {
    const auto x = static_cast<Common>(a), y = static_cast<Common>(b);
    return y < x || __builtin_isnan(static_cast<double>(x)) ? y : x;
}

template <class A, class B, class Common = decltype(A{} + B{})>
    requires std::is_arithmetic_v<Common>
constexpr Common max(A a, B b) {
    const auto x = static_cast<Common>(a), y = static_cast<Common>(b);
    return y > x || __builtin_isnan(static_cast<double>(x)) ? y : x;
}

inline unsigned umin(unsigned a, unsigned b) {
    return min(a, b);
}
inline unsigned umax(unsigned a, unsigned b) {
    return max(a, b);
}
inline long long llmin(long long a, long long b) {
    return min(a, b);
}
inline long long llmax(long long a, long long b) {
    return max(a, b);
}
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) {
    return min(a, b);
}
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) {
    return max(a, b);
}
