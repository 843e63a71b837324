// Who last read and wrote each piece of memory. It is kept from launch to launch.
#pragma once

#include "areas.h"

#include <cstring>
#include <functional>

namespace gpulab::emulator {

class History {
public:
    Record now() const { return now_; }
    // Returns the start of the new epoch.
    Record next_epoch() { return now_ += record::epoch; }
    // All accesses before `settled` are by work that is known to have finished.
    void start_launch(Record settled) { settled_ = settled; }
    // A block runs from now on, whose last barrier, or start, was at `barrier`.
    void start_running(Record barrier);
    void set_barrier(Record barrier) { barrier_ = barrier; }

    // The quick way for an aligned plain access. False, with nothing done, unless all that it meets
    // plainly came before.
    template <std::size_t bytes>
    bool try_read(Area& area, std::uintptr_t address, Record self);
    template <std::size_t bytes>
    bool try_write(Area& area, std::uintptr_t address, Record self);

    // The way for any access. False if there is no memory left for the area's cells.
    bool add(const Access& access, const std::function<void(const Conflict&)>& on_conflict);
    // In `on_conflict`. A store is announced before it is made, and one that turns out to change
    // nothing conflicts with nothing.
    void unless_unchanged(const Access& access, std::function<void()> action);
    // Finishes with the last store, which must have been made by now.
    void settle() {
        if (((*store_.word ^ store_.before[0]) & store_.mask) == 0) {
            settle_slowly();
        }
        store_.word = &no_store;
        store_.before[0] = 0;
        store_.mask = 1;
    }

    // Calls `visit(record, wrote)` for the accesses to the range from `since` on, until it returns
    // true.
    static void search(const Area& area, Region range, Record since, bool with_reads,
                       const std::function<bool(Record, bool)>& visit);
    static void forget(Area& area, Region range);

private:
    static constexpr std::uint64_t no_store = 1;

    struct Store {
        // If these bits of the first word differ, there is nothing more to do.
        const std::uint64_t* word = &no_store;
        std::uint64_t mask = 1;
        std::uint64_t before[3] = {};
        Region range;
        Record* cells = nullptr;
        std::size_t cell_count = 0;
        Record replaced = 0;
    };

    bool is_plainly_before(Record earlier, Record self, const Area& area) const {
        return earlier < *area.floor ||
               (earlier >= running_since_ &&
                (earlier < barrier_ || ((earlier ^ self) & record::thread_mask) == 0));
    }
    static Record after_read(Record read, Record self) {
        return (read ^ self) >> record::thread_shift == 0 ? record::after_read : 0;
    }
    // The first and the last of the reads that nothing orders are kept.
    void note_read(Area& area, std::size_t cell, Record self) const {
        (is_plainly_before(area.reads[cell], self, area) ? area.reads : area.other_reads)[cell] =
            self;
    }
    void note_store(Region range, Record* cells, std::size_t count, Record self);
    bool make_cells(Area& area, int shift);
    void settle_slowly();

    Record now_ = record::epoch;
    Record settled_ = record::epoch;
    Record running_since_ = 0;
    Record barrier_ = 0;
    Store store_;
};

inline constinit History history;

[[gnu::always_inline]] inline void History::note_store(Region range, Record* cells,
                                                       std::size_t count, Record self) {
    const std::size_t offset = range.start % 8;
    store_.word = std::bit_cast<const std::uint64_t*>(range.start - offset);
    store_.mask = (range.size >= 8 ? ~0ULL : (1ULL << 8 * range.size) - 1) << 8 * offset;
    store_.before[0] = store_.word[0];
    for (std::size_t i = 1; 8 * i < offset + range.size; ++i) {
        store_.before[i] = store_.word[i];
    }
    store_.range = range;
    store_.cells = cells;
    store_.cell_count = count;
    store_.replaced = cells[0];
    std::fill_n(cells, count, self);
}

// Calls `work(first cell, number of cells)`, with a constant number in the usual case.
template <std::size_t bytes, class Work>
[[gnu::always_inline]] inline bool with_cells(const Area& area, std::uintptr_t address, Work work) {
    if (area.last_strong_write >= *area.floor || (bytes < 4 && bytes >> area.shift == 0)) {
        return false;
    }
    const std::size_t offset = address - area.base;
    if (bytes >= 4 && area.shift == 2) [[likely]] {
        return work(offset / 4, bytes / 4);
    }
    return work(offset >> area.shift, bytes >> area.shift);
}

template <std::size_t bytes>
[[gnu::always_inline]] inline bool History::try_read(Area& area, std::uintptr_t address,
                                                     Record self) {
    return with_cells<bytes>(
        area, address, [&](std::size_t first, std::size_t count) __attribute__((always_inline)) {
            for (std::size_t i = 0; i < count; ++i) {
                if (!is_plainly_before(area.writes[first + i], self, area)) {
                    return false;
                }
            }
            for (std::size_t i = 0; i < count; ++i) {
                note_read(area, first + i, self);
            }
            return true;
        });
}

template <std::size_t bytes>
[[gnu::always_inline]] inline bool History::try_write(Area& area, std::uintptr_t address,
                                                      Record self) {
    settle();
    return with_cells<bytes>(
        area, address, [&](std::size_t first, std::size_t count) __attribute__((always_inline)) {
            for (std::size_t cell = first; cell != first + count; ++cell) {
                const Record read = area.reads[cell];
                if (!is_plainly_before(area.writes[cell], self, area) ||
                    (read >= *area.floor &&
                     !(is_plainly_before(read, self, area) &&
                       is_plainly_before(area.other_reads[cell], self, area)))) {
                    return false;
                }
            }
            note_store({address, bytes}, area.writes + first, count,
                       self | after_read(area.reads[first], self));
            return true;
        });
}

} // namespace gpulab::emulator
