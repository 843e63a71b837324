// Who last read and wrote each piece of memory. It is kept from launch to launch.
#pragma once

#include "areas.h"
#include "sites.h"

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

    // The quick way for an aligned plain access, after `settle` for a write. False, with nothing
    // done, unless all that it meets plainly came before.
    bool try_read(Cells cells, std::size_t first, std::size_t count, Record self);
    bool try_write(Cells cells, std::size_t first, std::size_t count, Record self, Region range);
    // Whether that way would see all that matters in the area.
    static bool has_quick_way(const Area& area) { return area.last_strong_write < *area.floor; }
    static Cells cells_from(const Area& area, std::size_t first) {
        return {area.writes + first, static_cast<std::size_t>(area.reads - area.writes),
                area.floor};
    }

    // The way for any access. False if there is no memory left for the area's cells.
    bool add(const Access& access, const std::function<void(const Conflict&)>& on_conflict);
    // In `on_conflict`. A store is announced before it is made, and one that turns out to change
    // nothing conflicts with nothing.
    void unless_unchanged(const Access& access, std::function<void()> action);
    // Finishes with the last store, which must have been made by now.
    void settle() {
        if (!has_changed()) {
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

    bool is_plainly_before(Record earlier, Record self, Record floor) const {
        return earlier < floor ||
               (earlier >= running_since_ &&
                (earlier < barrier_ || ((earlier ^ self) & record::thread_mask) == 0));
    }
    bool has_changed() const { return ((*store_.word ^ store_.before[0]) & store_.mask) != 0; }
    static Record after_read(Record read, Record self) {
        return (read ^ self) >> record::thread_shift == 0 ? record::after_read : 0;
    }
    // The first and the last of the reads that nothing orders are kept.
    void note_read(Cells cells, std::size_t cell, Record self) const {
        (is_plainly_before(cells.reads()[cell], self, *cells.floor) ? cells.reads()
                                                                    : cells.other_reads())[cell] =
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

[[gnu::always_inline]] inline bool History::try_read(Cells cells, std::size_t first,
                                                     std::size_t count, Record self) {
    for (std::size_t i = 0; i < count; ++i) {
        if (!is_plainly_before(cells.writes[first + i], self, *cells.floor)) {
            return false;
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        note_read(cells, first + i, self);
    }
    return true;
}

[[gnu::always_inline]] inline bool
History::try_write(Cells cells, std::size_t first, std::size_t count, Record self, Region range) {
    const Record floor = *cells.floor;
    for (std::size_t i = 0; i < count; ++i) {
        const Record read = cells.reads()[first + i];
        if (!is_plainly_before(cells.writes[first + i], self, floor) ||
            (read >= floor && !(is_plainly_before(read, self, floor) &&
                                is_plainly_before(cells.other_reads()[first + i], self, floor)))) {
            return false;
        }
    }
    note_store(range, cells.writes + first, count, self | after_read(cells.reads()[first], self));
    return true;
}

} // namespace gpulab::emulator
