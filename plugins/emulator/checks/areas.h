// The pieces of memory that kernels touch, with room for what is known about each of their words.
#pragma once

#include "record_table.h"

#include "../runtime/events.h"

#include <map>

namespace gpulab::emulator {

// Lane 0 and those that follow it with no gap.
inline bool is_one_run(Lanes lanes) {
    return (lanes & (lanes + 1)) == 0;
}

struct Area : Region {
    // An access to shared memory that is not yet in the tables.
    struct Pending {
        // Enough to tell that two accesses do not conflict.
        struct Outline {
            std::uintptr_t start = 0;
            std::uintptr_t end = ~0UL;
            std::uintptr_t of_thread_0 = 0; // where that would be, if the lanes are consecutive
            unsigned bytes;
            bool writes;

            explicit Outline(const Access& access) : bytes(access.bytes), writes(access.writes()) {
                if (const unsigned first = std::countr_zero(access.lanes); access.is_consecutive) {
                    start = access.addresses[first];
                    end = start + std::size_t{bytes} * std::bit_width(access.lanes >> first);
                    of_thread_0 = start - std::size_t{bytes} * access.thread(first);
                }
            }
            bool may_meet(const Outline& other) const {
                return start < other.end && other.start < end && (writes || other.writes) &&
                       (of_thread_0 != other.of_thread_0 || bytes != other.bytes);
            }
        };

        Pending(const Access& access, const Outline& its_outline, Record first_lane)
            : outline(its_outline), record(first_lane), lanes(access.lanes),
              changing(access.changing), is_consecutive(access.is_consecutive) {
            if (is_consecutive && is_one_run(lanes)) {
                addresses[0] = access.addresses[0];
            } else {
                std::copy_n(access.addresses, addresses.size(), addresses.begin());
            }
        }

        Outline outline;
        Record record; // of lane 0
        Lanes lanes;
        Lanes changing;
        bool is_consecutive;
        // Only the first, if it gives all.
        std::array<std::uintptr_t, hardware::warp_size> addresses;
    };

    Area(Region region, std::string its_name, bool is_shared_memory);

    std::size_t span() const { return end() - base; }

    const std::uintptr_t base; // the start of its first word
    std::string name;
    const bool is_shared;
    std::optional<Buffer> buffer;

    // For History: a cell for every 2^shift bytes, as fine as the smallest access so far.
    int shift = 2;
    bool is_touched = false;
    bool is_used_by_cluster = false; // and not only by its own block
    RecordTable writes;
    RecordTable reads;
    RecordTable other_reads;
    RecordTable strong_writes; // apart, so that they do not hide a plain write
    std::vector<Pending> pending;
    bool has_pending_write = false;

    // For Origins: a byte for each word.
    const std::unique_ptr<std::uint8_t[], decltype(&std::free)> origins;
    std::uint64_t origins_block = 0; // the rank + 1 of that for which those of shared memory hold
    bool has_unwritten_reads = false;

    // For MissingWaits: where this launch may read and write with no copy in the way.
    std::array<Region, 2> clear_of_copies{};
    std::uint64_t clear_for_work = 0;
};

class Areas {
public:
    Area& area_of(const Memory& memory) {
        return *static_cast<Area*>(memory.notes != nullptr ? memory.notes
                                                           : memory.notes = &new_area_of(memory));
    }
    // The buffer or variable that holds all of the range, if any.
    Area* global_area(Region range);
    // Null unless something has asked for it before.
    Area* known_area(const Buffer& buffer);

    void on(const BufferReleased& event) { global_.erase(event.buffer.start); }
    void on(const GridEnds& /*event*/) { shared_.clear(); }

private:
    Area& new_area_of(const Memory& memory);

    std::map<std::uintptr_t, Area> global_;
    std::deque<Area> shared_;
};

Areas& areas();

} // namespace gpulab::emulator
