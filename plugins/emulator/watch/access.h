// The events that come from loads and stores.
#pragma once

#include "../runtime/memory.h"

#include <emulator/abi.h>

namespace gpulab::emulator {

class Block;
struct Area;

// Who made an access, and when. Later epochs compare as larger, and 0 is nobody.
//
// An epoch ends whenever a block starts or resumes, and at each barrier, meeting of lanes and
// fence.
using Record = std::uint64_t;

namespace record {

constexpr Record site_mask = (1 << 14) - 1;
constexpr Record strong = 1 << 14; // atomic or volatile
constexpr Record atomic = 1 << 15;
constexpr Record block_scope = 1 << 16; // of an atomic
constexpr Record after_read = 1 << 16;  // of any other write: its thread has just read the place
constexpr Record unchanged = 1 << 17;   // a write of the value that was there already
constexpr int thread_shift = 18;
constexpr Record thread_mask = Record{1023} << thread_shift;
constexpr Record epoch = Record{1} << 28;

constexpr unsigned thread_of(Record record) {
    return (record & thread_mask) >> thread_shift;
}

} // namespace record

// An access by the running thread of a watched block, just before it is made.
struct Access {
    Region range;
    bool writes = false;
    const void* code = nullptr;
    Record flags = 0;
    std::size_t alignment = 1;            // 1 for a copy of a struct or of a range
    int operation = GPULAB_EMULATOR_LOAD; // of an atomic
    int order = __ATOMIC_RELAXED;

    Block* block = nullptr;
    Area* area = nullptr;
    Record record = 0;
    // Within this, later accesses by the same instruction skip the analyses unless they meet
    // another thread's access, or junk. An analysis that must see them makes it smaller.
    Region window{};

    bool is_strong() const { return (flags & record::strong) != 0; }
    bool is_atomic() const { return (flags & record::atomic) != 0; }
    const char* verb() const { return writes ? "writes" : "reads"; }
    // "thread 3 of block 0 reads element 7 of ..."
    std::string sentence() const;
};

// The access meets an earlier one, at least one of them writes, and no barrier plainly lies
// between.
struct Conflict {
    const Access& access;
    Record earlier;
    bool earlier_wrote;
    Record earlier_read; // of the same place
};

// An access by host code, to memory that an analysis may care about.
struct HostAccess {
    Region range;
    bool writes;
    bool is_strong;
    bool is_value; // and not a copy of a range
    const void* code;
    std::optional<Buffer> buffer{};
    Region window{}; // as in Access, until the next event
};

// The program's own memory that an analysis cares about lies in here.
inline constinit Region host_zone;

} // namespace gpulab::emulator
