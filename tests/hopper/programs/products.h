// mma in each shape and type, and the instructions that move its matrices.
#pragma once

#include "common.h"

#include <mma.h>

namespace products {

constexpr int threads = 1024;

#define D1 " {%0}, "
#define D2 " {%0, %1}, "
#define D4 " {%0, %1, %2, %3}, "
#define A1 "{%4}, {%8}, "
#define A2 "{%4, %5}, {%8}, "
#define A4 "{%4, %5, %6, %7}, {%8, %9}, "
#define C1 "{%10};"
#define C2 "{%10, %11};"
#define C4 "{%10, %11, %12, %13};"

#define FORM(name, text)                                                                           \
    __global__ void name(const uint4* as, const uint4* bs, uint4* sums) {                          \
        const uint4 a = as[threadIdx.x], b = bs[threads + threadIdx.x], c = sums[threadIdx.x];     \
        uint4 d = {};                                                                              \
        asm volatile("mma.sync.aligned." text                                                      \
                     : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                  \
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(c.x),       \
                       "r"(c.y), "r"(c.z), "r"(c.w));                                              \
        sums[threadIdx.x] = d;                                                                     \
    }
FORM(k8_f16, "m16n8k8.row.col.f32.f16.f16.f32" D4 A2 C4)
FORM(k16_f16, "m16n8k16.row.col.f32.f16.f16.f32" D4 A4 C4)
FORM(k8_to_f16, "m16n8k8.row.col.f16.f16.f16.f16" D2 A2 C2)
FORM(k16_to_f16, "m16n8k16.row.col.f16.f16.f16.f16" D2 A4 C2)
FORM(k8_bf16, "m16n8k8.row.col.f32.bf16.bf16.f32" D4 A2 C4)
FORM(k16_bf16, "m16n8k16.row.col.f32.bf16.bf16.f32" D4 A4 C4)
FORM(k4_tf32, "m16n8k4.row.col.f32.tf32.tf32.f32" D4 A2 C4)
FORM(k8_tf32, "m16n8k8.row.col.f32.tf32.tf32.f32" D4 A4 C4)
FORM(k32_e4m3, "m16n8k32.row.col.f32.e4m3.e5m2.f32" D4 A4 C4)
FORM(m8_s8, "m8n8k16.row.col.s32.s8.u8.s32" D2 A1 C2)
FORM(k16_u8, "m16n8k16.row.col.s32.u8.s8.s32" D4 A2 C4)
FORM(k32_s8, "m16n8k32.row.col.satfinite.s32.s8.s8.s32" D4 A4 C4)
FORM(m8_s4, "m8n8k32.row.col.s32.s4.u4.s32" D2 A1 C2)
FORM(k64_s4, "m16n8k64.row.col.s32.u4.s4.s32" D4 A4 C4)
FORM(m8_xor, "m8n8k128.row.col.s32.b1.b1.s32.xor.popc" D2 A1 C2)
FORM(k256_and, "m16n8k256.row.col.s32.b1.b1.s32.and.popc" D4 A4 C4)
#undef FORM

inline void run(const std::string& name, void (*form)(const uint4*, const uint4*, uint4*),
                const std::vector<unsigned>& a, const std::vector<unsigned>& b,
                const std::vector<unsigned>& c) {
    const Device<unsigned> as(a), bs(b), sums(c);
    form<<<1, threads>>>(reinterpret_cast<uint4*>(as.data()), reinterpret_cast<uint4*>(bs.data()),
                         reinterpret_cast<uint4*>(sums.data()));
    print_digest("mma " + name, sums);
}

#define RUN(name, factor, sum)                                                                     \
    run(#name, name, random_words(4 * threads, factor), random_words(8 * threads, factor),         \
        random_words(4 * threads, sum))
EXAMPLE(products) {
    RUN(k8_f16, f16, f32);
    RUN(k16_f16, f16, f32);
    RUN(k8_to_f16, f16, f16);
    RUN(k16_to_f16, f16, f16);
    RUN(k8_bf16, bf16, f32);
    RUN(k16_bf16, bf16, f32);
    RUN(k4_tf32, f32, f32);
    RUN(k8_tf32, f32, f32);
    RUN(m8_s8, integers, integers);
    RUN(k16_u8, integers, integers);
    RUN(k32_s8, integers, integers);
    RUN(m8_s4, integers, integers);
    RUN(k64_s4, integers, integers);
    RUN(m8_xor, integers, integers);
    RUN(k256_and, integers, integers);
    // GPUs differ in how they round this one, so its sums are exact.
    std::vector<unsigned> a = random_words(4 * threads, integers),
                          b = random_words(8 * threads, integers);
    for (unsigned& word : a) {
        word = (word & 0x8f8f8f8f) | 0x30303030;
    }
    for (unsigned& word : b) {
        word = (word & 0x87878787) | 0x38383838;
    }
    run("k32_e4m3", k32_e4m3, a, b, std::vector<unsigned>(4 * threads, 0x40400000));
}
#undef RUN

__global__ void multiply_doubles(const double* in, double* out) {
    const double* const x = in + 16 * threadIdx.x;
    double d[4] = {x[12], x[13], x[14], x[15]};
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%12}, {%0, %1};"
                 "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64" D4
                 "{%4, %5}, {%13}, {%0, %1, %2, %3};"
                 "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64" D4
                 "{%4, %5, %6, %7}, {%14, %15}, {%0, %1, %2, %3};"
                 "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64" D4
                 "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
                 : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                 : "d"(x[0]), "d"(x[1]), "d"(x[2]), "d"(x[3]), "d"(x[4]), "d"(x[5]), "d"(x[6]),
                   "d"(x[7]), "d"(x[8]), "d"(x[9]), "d"(x[10]), "d"(x[11]));
    for (int i = 0; i < 4; ++i) {
        out[4 * threadIdx.x + i] = d[i];
    }
}

EXAMPLE(products_of_doubles) {
    const Device<double> in(
        tabulate<double>(16 * 64, [](int i) { return (i * 37 % 101 - 50) / 7.0; })),
        out(4 * 64);
    multiply_doubles<<<1, 64>>>(in.data(), out.data());
    print_digest("mma f64", out);
}

// The rows are given in a scrambled order.
__global__ void move_matrices(const uint4* in, uint4* out) {
    __shared__ uint4 rows[32];
    const unsigned lane = threadIdx.x, row = shared_address(&rows[lane * 5 % 32]);
    rows[lane] = in[lane];
    __syncwarp();
    uint4 plain, turned, few;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%12];"
                 "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%4, %5, %6, %7}, [%12];"
                 "ldmatrix.sync.aligned.x2.m8n8.shared.b16 {%8, %9}, [%12];"
                 "ldmatrix.sync.aligned.m8n8.x1.trans.b16 {%10}, [%13];"
                 "movmatrix.sync.aligned.m8n8.trans.b16 %11, %1;"
                 : "=r"(plain.x), "=r"(plain.y), "=r"(plain.z), "=r"(plain.w), "=r"(turned.x),
                   "=r"(turned.y), "=r"(turned.z), "=r"(turned.w), "=r"(few.x), "=r"(few.y),
                   "=r"(few.z), "=r"(few.w)
                 : "r"(row), "l"(&rows[31 - lane])
                 : "memory");
    __syncwarp();
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
        "r"(plain.w), "r"(plain.x), "r"(few.z), "r"(turned.y)
        : "memory");
    __syncwarp();
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(row), "r"(few.w)
                 : "memory");
    __syncwarp();
    out[lane] = plain;
    out[32 + lane] = turned;
    out[64 + lane] = few;
    out[96 + lane] = rows[lane];
}

EXAMPLE(moves_of_matrices) {
    const Device<unsigned> in(random_words(128, integers)), out(512);
    move_matrices<<<1, 32>>>(reinterpret_cast<uint4*>(in.data()),
                             reinterpret_cast<uint4*>(out.data()));
    print_digest("ldmatrix, stmatrix and movmatrix", out);
}

template <int m, int n, int k, class Factor, class T, class Sum, class Layout>
__global__ void multiply_fragments(const unsigned* words, unsigned* out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, m, n, k, Factor, Layout> a;
    fragment<matrix_b, m, n, k, Factor, Layout> b;
    fragment<accumulator, m, n, k, Sum> sum;
    load_matrix_sync(a, reinterpret_cast<const T*>(words), 32);
    load_matrix_sync(b, reinterpret_cast<const T*>(words + 512), 32);
    fill_fragment(sum, 0.25F);
    mma_sync(sum, a, b, sum);
    mma_sync(sum, a, b, sum);
    store_matrix_sync(reinterpret_cast<Sum*>(out), sum, 32, mem_row_major);
}

EXAMPLE(roundings_of_wmma) {
    using namespace nvcuda::wmma;
    const auto run = [](const char* name, auto kernel, Format format) {
        const Device<unsigned> in(random_words(2048, format, false)), out(1024);
        kernel<<<1, 32>>>(in.data(), out.data());
        print_digest(name, out);
    };
    run("wmma half", multiply_fragments<16, 16, 16, half, half, float, row_major>, f16);
    run("wmma half to half", multiply_fragments<32, 8, 16, half, half, half, col_major>, f16);
    run("wmma bfloat16", multiply_fragments<8, 32, 16, nv_bfloat16, nv_bfloat16, float, row_major>,
        bf16);
    run("wmma tf32", multiply_fragments<16, 16, 8, precision::tf32, float, float, col_major>, f32);
}

} // namespace products
