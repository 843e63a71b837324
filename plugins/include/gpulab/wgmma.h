// Products of bf16 by a warpgroup, which is four warps. They run in the background, straight from
// shared memory. Only compute capability 9.0 has them, and only in code that is built for sm_90a.
//
// A product has 64 rows and is 16 deep. Each warp holds 16 rows of the sums, in squares as in
// mma.h.
#pragma once

#include <gpulab/mma.h>
#include <gpulab/tma.h>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define GPULAB_HAS_WGMMA 1
#else
#define GPULAB_HAS_WGMMA 0
#endif

namespace gpulab {

inline constexpr unsigned warpgroup_threads = 128;

namespace {

// Only device code knows which of a build's architectures the driver has chosen.
__device__ bool has_wgmma = GPULAB_HAS_WGMMA;

// Skips the case on a later GPU, or in a build without sm_90a.
inline void require_wgmma() {
    if (!once_per_case([] {
            bool has = false;
            check(cudaMemcpyFromSymbol(&has, has_wgmma, sizeof has), "cudaMemcpyFromSymbol");
            return has;
        })) {
        throw Skip("needs wgmma, which only compute capability 9.0 has, in a build for sm_90a");
    }
}

} // namespace

// The block's `shared_bytes`, aligned for panels.
template <class T>
__device__ T& shared_panels() {
    extern __shared__ __align__(1024) unsigned char gpulab_shared_panels[];
    return *reinterpret_cast<T*>(gpulab_shared_panels);
}

// Tells the compiler that all lanes have the same value. Branches and descriptors are cheaper then.
__device__ inline unsigned uniform(unsigned value) {
    return __shfl_sync(~0U, value, 0);
}

// A warpgroup that only starts copies needs few registers, and can give the rest to the others.
template <unsigned Count>
__device__ void lower_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <unsigned Count>
__device__ void raise_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// A factor in shared memory. `IsDown` says that the sum runs down the panels' columns, and not
// along their rows.
template <bool IsDown>
struct Factor {
    std::uint64_t descriptor;

    // From this row and column on, of panels that lie side by side. Lengths are in 16-byte pieces.
    template <unsigned Rows>
    __device__ Factor(const Panel<Rows>* panels, unsigned row, unsigned column) {
        constexpr unsigned next_panel = Rows * 8;
        constexpr std::uint64_t next_8_rows = 64;
        constexpr std::uint64_t swizzled = 1;
        const unsigned start = shared_address(panels) / 16 % (1U << 14) +
                               column / panel_columns * next_panel + row * 8 +
                               column % panel_columns / 8;
        descriptor = (start + (next_panel << 16)) | next_8_rows << 32 | swizzled << 62;
    }
};

using AlongRows = Factor<false>;
using DownColumns = Factor<true>;

// Products are started in groups, between these two calls.
__device__ inline void begin_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commit_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but the last `Pending` groups. `sums` may then be used.
template <unsigned Pending, unsigned Count>
__device__ void wait_for_products(float (&sums)[Count]) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
        asm volatile("" : "+f"(sums[i])); // or the compiler may move a use above the wait
    }
}

template <unsigned Pending>
__device__ void wait_for_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// `asm` takes no arrays, so each of the sums is an operand with a number.
#define GPULAB_NUMBERS_32                                                                          \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"                         \
    ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define GPULAB_NUMBERS_64                                                                          \
    GPULAB_NUMBERS_32                                                                              \
    ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"             \
    ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define GPULAB_NUMBERS_96                                                                          \
    GPULAB_NUMBERS_64                                                                              \
    ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"             \
    ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define GPULAB_NUMBERS_128                                                                         \
    GPULAB_NUMBERS_96                                                                              \
    ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111" \
    ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, " \
    "%127"
#define GPULAB_SUMS_4(i)                                                                           \
    "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define GPULAB_SUMS_16(i)                                                                          \
    GPULAB_SUMS_4(i), GPULAB_SUMS_4((i) + 4), GPULAB_SUMS_4((i) + 8), GPULAB_SUMS_4((i) + 12)
#define GPULAB_SUMS_32(i) GPULAB_SUMS_16(i), GPULAB_SUMS_16((i) + 16)
#define GPULAB_SUMS_64(i) GPULAB_SUMS_32(i), GPULAB_SUMS_32((i) + 32)
#define GPULAB_SUMS_96(i) GPULAB_SUMS_64(i), GPULAB_SUMS_32((i) + 64)
#define GPULAB_SUMS_128(i) GPULAB_SUMS_64(i), GPULAB_SUMS_64((i) + 64)

// start_product(sums, a, b, adds) starts sums = a b, or sums += a b. `a` is in shared memory, or is
// each warp's four squares. The product has twice as many columns as a thread has sums.
#define GPULAB_PRODUCTS(columns, count, n0, n1, n2, n3, n4, n5, n6)                                \
    template <bool IsDown>                                                                         \
    __device__ void start_product(float(&sums)[count], AlongRows a, Factor<IsDown> b, bool adds) { \
        asm volatile("{ .reg .pred adds; setp.ne.u32 adds, %" #n0 ", 0;"                           \
                     "wgmma.mma_async.sync.aligned.m64n" #columns                                  \
                     "k16.f32.bf16.bf16 {" GPULAB_NUMBERS_##count "}, %" #n1 ", %" #n2             \
                                                                  ", adds, 1, 1, 0, %" #n3 "; }"   \
                     : GPULAB_SUMS_##count(0)                                                      \
                     : "r"(unsigned{adds}), "l"(a.descriptor), "l"(b.descriptor),                  \
                       "n"(int{IsDown}));                                                          \
    }                                                                                              \
    template <bool IsDown>                                                                         \
    __device__ void start_product(float(&sums)[count], const unsigned* a, Factor<IsDown> b,        \
                                  bool adds) {                                                     \
        asm volatile("{ .reg .pred adds; setp.ne.u32 adds, %" #n0 ", 0;"                           \
                     "wgmma.mma_async.sync.aligned.m64n" #columns                                  \
                     "k16.f32.bf16.bf16 {" GPULAB_NUMBERS_##count                                  \
                     "}, {%" #n1 ", %" #n2 ", %" #n3 ", %" #n4 "}, %" #n5 ", adds, 1, 1, %" #n6    \
                     "; }"                                                                         \
                     : GPULAB_SUMS_##count(0)                                                      \
                     : "r"(unsigned{adds}), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]),            \
                       "l"(b.descriptor), "n"(int{IsDown}));                                       \
    }

GPULAB_PRODUCTS(64, 32, 32, 33, 34, 35, 36, 37, 38)
GPULAB_PRODUCTS(128, 64, 64, 65, 66, 67, 68, 69, 70)
GPULAB_PRODUCTS(192, 96, 96, 97, 98, 99, 100, 101, 102)
GPULAB_PRODUCTS(256, 128, 128, 129, 130, 131, 132, 133, 134)

} // namespace gpulab
