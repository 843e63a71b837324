// The bits of intrinsics on awkward and on random inputs, and the accuracy of special functions.
#pragma once

#include "common.h"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <math_constants.h>

namespace values {

constexpr int cases = 1024;

struct Inputs {
    unsigned a, b, c;
    long long wide;
    float real;
};

// The first 256 cases pair up the edges of both 16-bit floats and of the packed integers.
inline std::vector<Inputs> make_inputs() {
    const unsigned edges[] = {0x0000, 0x8000, 0x0001, 0x03ff, 0x3c00, 0xbc01, 0x7bff, 0x7c00,
                              0xfc00, 0x7fff, 0x3f80, 0x7f7f, 0x7f80, 0xff80, 0x8080, 0xffff};
    uint64_t state = 1;
    const auto next = [&] {
        return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
    };
    return tabulate<Inputs>(cases, [&](int index) {
        Inputs in = {unsigned(next()), unsigned(next()), unsigned(next())};
        if (index < 256) {
            in.a = edges[index % 16] * 0x10001;
            in.b = edges[index / 16] * 0x10001;
        }
        in.wide = static_cast<long long>(uint64_t{in.a} << 32 | in.c) >> index % 64;
        // Many of these lie on or beside a tie, and within the range of a half.
        const unsigned near_tie =
            (in.a & 0x87fff001 >> index % 2 << index % 2) + 0x32000000 + (in.b & 0x08000000);
        const unsigned bits = index < 256 ? (in.a & 0xffff0000) | (in.b & 0xffff) : near_tie;
        std::memcpy(&in.real, &bits, sizeof bits);
        return in;
    });
}

template <class T>
__device__ uint64_t bits_of(T value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

// clang-format off
#define MODES(X, name, x) \
    X(name##_rn(x)) X(name##_rz(x)) X(name##_ru(x)) X(name##_rd(x))
#define NARROW(X, word, x, y, z, xx, yy, zz) \
    MODES(X, __float2##word, in.real) MODES(X, __int2##word, int(in.wide)) \
    MODES(X, __ll2##word, in.wide) MODES(X, __ull2##word, in.wide) MODES(X, __##word##2int, x) \
    MODES(X, __##word##2ushort, x) X(__##word##2ll_rz(x)) X(__##word##2uint_ru(x)) \
    X(__##word##2short_rd(x)) X(__##word##2char_rz(x)) X(__double2##word(in.real * (1 + 0x1p-40))) \
    X(__##word##2float(x)) X(x + y) X(x - y) X(x * y) X(x / y) X(-x) X(__habs(x)) \
    X(__hfma(x, y, z)) X(__hfma_relu(x, y, z)) X(__hfma_sat(x, y, z)) X(__hadd_sat(x, y)) \
    X(__hmul_sat(x, y)) X(__hmax(x, y)) X(__hmin(x, y)) X(__hmax_nan(x, y)) X(__hmin_nan(x, y)) \
    X(x == y) X(x != y) X(x < y) X(__hne(x, y)) X(__hgeu(x, y)) X(__hisinf(x)) X(__hisnan(x)) \
    X(hceil(x)) X(hfloor(x)) X(hrint(x)) X(htrunc(x)) X(xx * yy) X(__hsub2(xx, yy)) \
    X(__hfma2(xx, yy, zz)) X(__hcmadd(xx, yy, zz)) X(__hle2(xx, yy)) X(__hgt2_mask(xx, yy)) \
    X(xx != yy) X(__hbltu2(xx, yy)) X(__lowhigh2highlow(xx)) X(__highs2##word##2(xx, yy))
#define WIDTHS(X, name, ...) \
    X(name##2(__VA_ARGS__)) X(name##4(__VA_ARGS__))
#define INTEGERS(X) \
    WIDTHS(X, __vabs, a) WIDTHS(X, __vabsss, a) WIDTHS(X, __vneg, a) WIDTHS(X, __vnegss, a) \
    WIDTHS(X, __vadd, a, b) WIDTHS(X, __vsub, a, b) WIDTHS(X, __vaddss, a, b) \
    WIDTHS(X, __vaddus, a, b) WIDTHS(X, __vsubss, a, b) WIDTHS(X, __vsubus, a, b) \
    WIDTHS(X, __vavgs, a, b) WIDTHS(X, __vavgu, a, b) WIDTHS(X, __vhaddu, a, b) \
    WIDTHS(X, __vabsdiffs, a, b) WIDTHS(X, __vabsdiffu, a, b) WIDTHS(X, __vsads, a, b) \
    WIDTHS(X, __vsadu, a, b) WIDTHS(X, __vmaxs, a, b) WIDTHS(X, __vminu, a, b) \
    WIDTHS(X, __vcmpeq, a, b) WIDTHS(X, __vcmplts, a, b) WIDTHS(X, __vsetgeu, a, b) \
    WIDTHS(X, __vsetne, a, b) X(__hadd(int(a), int(b))) X(__rhadd(a, b)) X(__uhadd(a, b)) \
    X(__urhadd(a, b)) X(__fns(a, c % 32, int(c / 32 % 9) - 4)) X(__dp4a(int(a), int(b), int(c))) \
    X(__dp2a_lo(a, b, c)) X(__dp2a_hi(int(a), int(b), int(c))) X(__vimax3_s32(a, b, c)) \
    X(__vimin3_u16x2(a, b, c)) X(__vimax_s16x2_relu(a, b)) X(__viaddmin_s32_relu(a / 4, b / 4, c)) \
    X(__viaddmax_u16x2(a, b, c))
#define EXPRESSIONS(X) \
    NARROW(X, half, h.x, i.x, j.x, h, i, j) NARROW(X, bfloat16, p.x, q.x, r.x, p, q, r) \
    INTEGERS(X)
// clang-format on

__global__ void evaluate(const Inputs* inputs, uint64_t* out) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    const Inputs in = inputs[index];
    const unsigned a = in.a, b = in.b, c = in.c;
    const auto halves = [](unsigned bits) {
        return half2(__ushort_as_half(bits), __ushort_as_half(bits >> 16));
    };
    const auto brains = [](unsigned bits) {
        return nv_bfloat162(__ushort_as_bfloat16(bits), __ushort_as_bfloat16(bits >> 16));
    };
    const half2 h = halves(a), i = halves(b), j = halves(c);
    const nv_bfloat162 p = brains(a), q = brains(b), r = brains(c);
    out += index;
#define STORE(expression) *out = bits_of(expression), out += cases;
    EXPRESSIONS(STORE)
}

EXAMPLE(bits_of_intrinsics) {
#define NAME(expression) #expression,
    const std::vector<const char*> names = {EXPRESSIONS(NAME)};
    const Device<Inputs> inputs(make_inputs());
    const Device<uint64_t> out(names.size() * cases);
    evaluate<<<cases / 128, 128>>>(inputs.data(), out.data());
    const std::vector<uint64_t> results = out.values();
    for (size_t row = 0; row < names.size(); ++row) {
        print_digest(names[row], &results[row * cases], cases);
    }
}

__global__ void special_functions(double one) {
    for (double y = 1e-300 * one; y < 2; y = y < 0.01 ? y * 1e7 : y + 0.07) {
        assert(is_near(erfc(erfcinv(y)), y, 1e-12));
        assert(is_near(normcdf(normcdfinv(y / 2)), y / 2, 1e-12));
        assert(y >= 1 || is_near(erf(erfinv(-y)), -y, 1e-14));
    }
    assert(erfinv(one) == CUDART_INF && erfcinv(2 * one) == -CUDART_INF && isnan(erfinv(2 * one)));
    assert(is_near(normcdfinvf(0.975F * one), 1.959964, 1e-6));
    assert(is_near(erfcx(one), 0.42758357615580700, 1e-14));
    assert(is_near(erfcx(100 * one), 0.0056416137829894329, 1e-14));
    assert(is_near(cyl_bessel_i0(one), 1.2660658777520083, 1e-14));
    assert(is_near(cyl_bessel_i1(-10 * one), -2670.9883037012547, 1e-14));
    assert(is_near(rcbrt(-8 * one), -0.5, 1e-15) && is_near(rhypotf(3 * one, 4), 0.2, 1e-6));
    assert(is_near(norm3d(2e300 * one, 3e300, 6e300), 7e300, 1e-15));
    const float sides[] = {1, 2, 4, float(10 * one)};
    assert(is_near(rnormf(4, sides), 1 / 11.0, 1e-6) &&
           is_near(rnorm4df(1, 2, 4, sides[3]), 1 / 11.0, 1e-6));
    float sine, cosine;
    sincospif(1e6F * one + 0.5F, &sine, &cosine);
    assert(sine == 1 && cosine == 0 && sinpi(3 * one) == 0 && cospi(3 * one) == -1);
    static_assert(sizeof rsqrt(1.0F) == 4 && sizeof normcdf(1.0F) == 4 && alignof(float4) == 16 &&
                  sizeof(char3) == 3);

    const half x = 0.75 * one;
    assert(is_near(hexp(x), exp(0.75), 1e-3) && is_near(hlog2(x), log2(0.75), 1e-3));
    assert(is_near(h2rsqrt({x, x}).y, 1 / sqrt(0.75), 1e-3) &&
           is_near(hsin(nv_bfloat16(x)), sin(0.75), 8e-3));

    const cuDoubleComplex big = make_cuDoubleComplex(3e200 * one, 4e200);
    const cuDoubleComplex ratio = cuCdiv(cuCmul(big, make_cuDoubleComplex(1, 2)), big);
    assert(is_near(cuCreal(ratio), 1, 1e-14) && is_near(cuCimag(ratio), 2, 1e-14));
    assert(is_near(cuCabs(cuConj(big)), 5e200, 1e-15) && CUDART_PI_F == 3.14159274F);
}

EXAMPLE(special_functions) {
    special_functions<<<1, 1>>>(1);
}

__global__ void share_halves(half* sum, nv_bfloat162* pair_sum) {
    __shared__ half tile[32];
    half own = threadIdx.x;
    tile[threadIdx.x] = own++;
    __syncthreads();
    own += tile[31 - threadIdx.x];
    own = __shfl_xor_sync(all_lanes, own, 1) + __shfl_down_sync(all_lanes, __half2half2(own), 1).y;
    atomicAdd(sum + 1, own);
    atomicAdd(pair_sum, __floats2bfloat162_rn(1, 2));
}

EXAMPLE(halves_in_memory_and_shuffles) {
    const Device<half> sum(2);
    const Device<nv_bfloat162> pair_sum(1);
    share_halves<<<1, 32>>>(sum.data(), pair_sum.data());
    EXPECT(float(sum[0]) == 0 && float(sum[1]) == 2048);
    EXPECT(float(pair_sum[0].x) == 32 && float(pair_sum[0].y) == 64);
}

} // namespace values
