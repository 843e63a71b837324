// What these examples share. They build with nvcc and with gpulab-emulator-cc, for sm_90a.
#pragma once

#include "../../libraries/programs/common.h"

#include <cuda.h>
#include <cuda_fp8.h>

#include <random>

template <class T>
void print_digest(const std::string& name, const Device<T>& array) {
    const std::vector<T> values = array.values();
    print_digest(name.c_str(), values.data(), values.size());
}

struct Format {
    int bits;
    int exponent_bits; // 0 for an integer
};
constexpr Format f16{16, 5}, bf16{16, 8}, f32{32, 8}, e4m3{8, 4}, e5m2{8, 5}, integers{32, 0};

// Words full of random numbers. Most are near 1 and some are zeros. In the last quarter, a few have
// any bits at all.
inline std::vector<unsigned> random_words(int count, Format format, bool has_wild_ones = true) {
    std::mt19937 random(count + format.bits + format.exponent_bits);
    std::vector<unsigned> words(count);
    const int fraction_bits = format.bits - 1 - format.exponent_bits;
    for (int i = 0; i < count; ++i) {
        for (int shift = 0; shift < 32; shift += format.bits) {
            unsigned bits = random() >> (32 - format.bits);
            if (format.exponent_bits != 0 &&
                (!has_wild_ones || i < count / 4 * 3 || random() % 16 != 0)) {
                const unsigned mask = (1 << format.exponent_bits) - 1;
                const unsigned exponent = mask / 2 + 3 - random() % 11;
                bits = random() % 32 == 0
                           ? 0
                           : (bits & ~(mask << fraction_bits)) | exponent << fraction_bits;
            }
            words[i] |= bits << shift;
        }
    }
    return words;
}

__device__ inline unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ inline void start_barrier(uint64_t* barrier, unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(arrivals)
                 : "memory");
}

__device__ inline void arrive(uint64_t* barrier, unsigned bytes = 0) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
        "r"(bytes)
        : "memory");
}

// A GPU gives up after a while, so that a wrong example cannot hang it.
__device__ inline void wait_for_phase(uint64_t* barrier, unsigned parity) {
    unsigned has_ended = 0;
    for (int tries = 0; has_ended == 0 && tries < 200'000; ++tries) {
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; "
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(has_ended)
                     : "r"(shared_address(barrier)), "r"(parity)
                     : "memory");
    }
    assert(has_ended != 0);
}

__device__ inline void fence_proxies() {
    asm volatile("fence.proxy.async;" ::: "memory");
}

__device__ inline void load_in_bulk(void* to, const void* from, unsigned bytes, uint64_t* barrier) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(shared_address(to)),
        "l"(from), "r"(bytes), "r"(shared_address(barrier))
        : "memory");
}

__device__ inline void store_in_bulk(void* to, const void* from, unsigned bytes) {
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::
            "l"(to),
        "r"(shared_address(from)), "r"(bytes)
        : "memory");
}

__device__ inline void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
