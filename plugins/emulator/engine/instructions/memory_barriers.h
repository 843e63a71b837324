// mbarriers: barriers in shared memory, which count arrivals and the bytes of copies.
#pragma once

#include "accesses.h"

namespace gpulab::emulator {

// A phase ends when no arrival and no byte is outstanding.
struct MemoryBarrier {
    s64 bytes : 22;
    u64 pending : 20;
    u64 expected : 20;
    u64 unused : 1;
    u64 phase : 1;
};

// The issuing lane's bulk copy of that many bytes has ended.
void complete_bytes(const Op& op, Warp& warp, u64 barrier, u32 bytes);

// cp.async.mbarrier.arrive
void decode_arrival_of_copies(Decoder& d);

} // namespace gpulab::emulator
