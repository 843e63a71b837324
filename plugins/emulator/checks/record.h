// What is remembered of an access.
#pragma once

#include "../engine/events.h"

namespace gpulab::emulator {

struct Area;

// Who made an access, and when. Later epochs compare as larger, and 0 is nobody.
//
// An epoch ends whenever a block starts or resumes, and at each barrier, meeting of lanes and
// fence. It is signed because AVX2 can compare only such numbers.
using Record = std::int64_t;

namespace record {

constexpr Record site_mask = Site::most;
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

inline const Site& site_of(Record record) {
    return Site::numbered(record & site_mask);
}

} // namespace record

// One lane's read or write. An atomic is a read, and then perhaps a write.
struct LaneAccess {
    const Access& whole;
    Area& area;
    unsigned lane;
    bool writes;
    Record record = 0;

    Region range() const { return whole.range(lane); }
    unsigned thread() const { return whole.thread(lane); }
    Place place() const { return whole.op.site->place; }
    bool is_strong() const { return whole.strength.is_strong; }
    bool is_atomic() const { return whole.strength.is_atomic; }
    // A store of the value that is there already conflicts with nothing.
    bool changes_nothing() const {
        return writes && !is_atomic() && (whole.changing >> lane & 1) == 0;
    }
    const char* verb() const { return writes ? "writes" : "reads"; }
    // "thread 3 of block 0 reads element 7 of ..."
    std::string sentence() const;
};

// The access meets an earlier one, at least one of them writes, and no barrier plainly lies
// between.
struct Conflict {
    const LaneAccess& access;
    Record earlier;
    bool earlier_wrote;
    std::array<Record, 2> reads; // the first and the last of the same place
};

} // namespace gpulab::emulator
