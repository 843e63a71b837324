// Floats of 8 bits, and the instructions for pairs of 16-bit ones.
#pragma once

#include "common.h"

namespace small_floats {

constexpr int each = 8;

template <class One, class Two, class Four, __nv_fp8_interpretation_t format>
__host__ __device__ void convert(unsigned bits, unsigned* out) {
    const float x = __half2float(__ushort_as_half(bits)) * 1.0001F;
    One stored;
    stored.__x = bits;
    Four four;
    four.__x = bits * 0x10203;
    const float4 back = four.operator float4();
    out[0] = One(x).__x | One(__ushort_as_half(bits)).__x << 8 |
             One(__ushort_as_bfloat16(bits)).__x << 16 | One(double{x}).__x << 24;
    out[1] = x == x ? __nv_cvt_float_to_fp8(x, __NV_NOSAT, format) : 0;
    out[2] = __half_as_ushort(half(stored)) | __bfloat16_as_ushort(nv_bfloat16(stored)) << 16;
    out[3] = int(stored) + (unsigned char)(stored) + bool(stored);
    out[4] = Two(float2{x, -x / 3}).__x | One(int(bits) - 300).__x << 16;
    out[5] = Four(float4{x, 2 * x, -x, 0.1F}).__x;
    out[6] = __half_as_ushort(back.x) ^ __half_as_ushort(back.y) << 4 ^
             __half_as_ushort(back.z) << 8 ^ __half_as_ushort(back.w) << 16;
    out[7] = __nv_cvt_fp8x2_to_halfraw2(bits, format).y;
}

__host__ __device__ inline void convert_both(unsigned bits, unsigned* out) {
    convert<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3>(bits, out);
    convert<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2>(bits, out + each);
}

constexpr int count = 2048;

__global__ void convert_all(unsigned* out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    convert_both(i * 33 % 65536 / (i % 4 == 0 ? 128 : 1) * (i % 4 == 0 ? 128 : 1),
                 out + 2 * each * i);
}

EXAMPLE(floats_of_8_bits) {
    const Device<unsigned> out(2 * each * count);
    convert_all<<<count / 256, 256>>>(out.data());
    const std::vector<unsigned> all = out.values();
    for (int part = 0; part < 2 * each; ++part) {
        const std::vector<unsigned> some =
            tabulate<unsigned>(count, [&](int i) { return all[2 * each * i + part]; });
        print_digest(("fp8 " + std::to_string(part)).c_str(), some.data(), count);
    }
    unsigned on_host[2 * each];
    convert_both(33 * 501, on_host);
    EXPECT(std::memcmp(on_host, &all[2 * each * 501], sizeof on_host) == 0);
}

__global__ void approximate(float* out) {
    unsigned powers = 0;
    unsigned short slope = 0;
    asm("ex2.approx.f16x2 %0, %2; tanh.approx.bf16 %1, %3;"
        : "=r"(powers), "=h"(slope)
        : "r"(0xbe003800), "h"(uint16_t{0x3f00}));
    out[0] = __ushort_as_half(powers);
    out[1] = __ushort_as_half(powers >> 16);
    out[2] = __ushort_as_bfloat16(slope);
}

EXAMPLE(approximations_of_16_bits) {
    const Device<float> out(3);
    approximate<<<1, 1>>>(out.data());
    EXPECT(is_near(out[0], std::exp2(0.5), 0x1p-9) && is_near(out[1], std::exp2(-1.5), 0x1p-9) &&
           is_near(out[2], std::tanh(0.5), 0x1p-7));
}

} // namespace small_floats
