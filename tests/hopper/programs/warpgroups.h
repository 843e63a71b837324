// wgmma, with each type and each layout in shared memory.
#pragma once

#include "common.h"

namespace warpgroups {

constexpr int words = 8192;
constexpr int sums = 36; // of each thread, for 72 columns

#define FOUR(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define ALL_SUMS                                                                                   \
    "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, "  \
    "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35}, "
#define HALF_SUMS                                                                                  \
    "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17}, "
#define FEW_SUMS "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11}, "
#define FORM(name, text)                                                                           \
    struct name {                                                                                  \
        __device__ static void start(unsigned (&d)[sums], uint64_t a, uint64_t b, uint4 own) {     \
            asm volatile("wgmma.mma_async.sync.aligned." text ";"                                  \
                         : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24),      \
                           FOUR(28), FOUR(32)                                                      \
                         : "l"(a), "l"(b), "r"(own.x), "r"(own.y), "r"(own.z), "r"(own.w));        \
        }                                                                                          \
    };
FORM(Plain, "m64n72k16.f32.f16.f16 " ALL_SUMS "%36, %37, 1, 1, 1, 0, 0")
FORM(Transposed, "m64n72k16.f32.bf16.bf16 " ALL_SUMS "%36, %37, 1, -1, 1, 1, 1")
FORM(FromRegisters, "m64n72k16.f32.bf16.bf16 " ALL_SUMS "{%38, %39, %40, %41}, %37, 0, 1, -1, 1")
FORM(ToHalves, "m64n72k16.f16.f16.f16 " HALF_SUMS "%36, %37, 1, 1, 1, 1, 0")
FORM(OfTf32, "m64n72k8.f32.tf32.tf32 " ALL_SUMS "%36, %37, 1, 1, 1")
FORM(OfE4m3, "m64n72k32.f32.e4m3.e4m3 " ALL_SUMS "%36, %37, 1, 1, 1")
FORM(OfE5m2, "m64n72k32.f32.e5m2.e5m2 " ALL_SUMS "{%38, %39, %40, %41}, %37, 1, 1, 1")
FORM(OfBytes, "m64n24k32.s32.s8.u8 " FEW_SUMS "%36, %37, 1")
#undef FORM

// `layout` is a descriptor with only an offset for its address.
template <class Form>
__global__ void multiply(const uint4* in, unsigned* out, uint64_t layout) {
    __shared__ alignas(1024) uint4 tile[words / 4];
    for (unsigned i = threadIdx.x; i < words / 4; i += blockDim.x) {
        tile[i] = in[i];
    }
    fence_proxies();
    __syncthreads();
    unsigned d[sums];
#pragma unroll
    for (int i = 0; i < sums; ++i) {
        d[i] = out[i * blockDim.x + threadIdx.x];
    }
    const uint4 own = in[threadIdx.x];
    const uint64_t a = layout + shared_address(tile) / 16;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    Form::start(d, a, a + 8192 / 16, own);
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < sums; ++i) {
        asm volatile("" : "+r"(d[i])::"memory");
        out[i * blockDim.x + threadIdx.x] = d[i];
    }
}

template <class Form>
void run(const std::string& name, Format factor, Format sum, uint64_t swizzle, uint64_t leading,
         uint64_t stride, uint64_t start = 0, uint64_t first_row = 0) {
    const Device<unsigned> in(random_words(words, factor, false)),
        out(random_words(sums * 256, sum, false));
    multiply<Form><<<1, 256>>>(reinterpret_cast<uint4*>(in.data()), out.data(),
                               start / 16 | leading / 16 << 16 | stride / 16 << 32 |
                                   first_row << 49 | swizzle << 62);
    print_digest("wgmma " + name + ", swizzle " + std::to_string(swizzle), out);
}

EXAMPLE(warpgroup_products) {
    for (int swizzle = 0; swizzle < 4; ++swizzle) {
        run<Plain>("plain", f16, f32, swizzle, 256, 1024);
        run<Transposed>("transposed", bf16, f32, swizzle, 2048, 1024);
    }
    run<Plain>("further along k", f16, f32, 1, 16, 1024, 96);
    run<Plain>("from another row", f16, f32, 1, 16, 1024, 384, 3);
    run<FromRegisters>("from registers", bf16, f32, 1, 4096, 1024);
    run<ToHalves>("to halves", f16, f16, 0, 128, 256);
    run<OfTf32>("tf32", f32, f32, 2, 16, 512);
    run<OfE4m3>("e4m3", e4m3, f32, 3, 16, 256);
    run<OfE5m2>("e5m2", e5m2, f32, 0, 128, 256);
    run<OfBytes>("bytes", integers, integers, 1, 16, 1024, 32);
}

} // namespace warpgroups
