#include "history.h"

namespace gpulab::emulator {
namespace {

constexpr std::size_t widest_compared_store = 16;

// What waits to hear that the last store has changed something.
std::vector<std::function<void()>>& waiting_actions() {
    static auto* instance = new std::vector<std::function<void()>>;
    return *instance;
}

bool is_compared(const Access& access) {
    return access.writes && !access.is_atomic() && access.range.size <= widest_compared_store;
}

std::pair<std::size_t, std::size_t> cells_of(const Area& area, Region range) {
    return {(range.start - area.base) >> area.shift,
            ((range.end() - 1 - area.base) >> area.shift) + 1};
}

} // namespace

void History::start_running(Record barrier) {
    running_since_ = next_epoch();
    barrier_ = barrier;
}

bool History::make_cells(Area& area, int shift) {
    // The odd padding keeps the four arrays out of each other's cache sets.
    const std::size_t count = (area.span() >> shift) + 136;
    ZeroPages pages(4 * count * sizeof(Record));
    Record* cells = pages.as<Record>();
    if (cells == nullptr) {
        return false;
    }
    settle();
    for (Record** array : {&area.writes, &area.reads, &area.other_reads, &area.strong_writes}) {
        for (std::size_t i = 0; *array != nullptr && i <= area.span() >> area.shift; ++i) {
            if ((*array)[i] != 0) {
                std::fill_n(cells + (i << (area.shift - shift)), 1 << (area.shift - shift),
                            (*array)[i]);
            }
        }
        *array = std::exchange(cells, cells + count);
    }
    if (area.floor != nullptr) {
        forget_recent_sites();
    }
    area.cell_pages = std::move(pages);
    area.shift = shift;
    // Blocks that run one after another use the same addresses for their shared memory.
    area.floor = area.is_shared() ? &barrier_ : &settled_;
    return true;
}

bool History::add(const Access& access, const std::function<void(const Conflict&)>& on_conflict) {
    Area& area = *access.area;
    // A copy announces its store, then its load, and only then makes them.
    if (access.writes || access.is_strong() || store_.range.overlaps(access.range)) {
        settle();
    }
    const int shift = std::countr_zero(access.range.start | access.range.size | 1U << area.shift);
    if ((area.writes == nullptr || shift < area.shift) && !make_cells(area, shift)) {
        return false;
    }
    const auto [first, end] = cells_of(area, access.range);
    Record last = 0;
    for (std::size_t cell = first; cell != end; ++cell) {
        const auto meet = [&](Record earlier, bool wrote) {
            const bool is_invisible = !access.writes && (earlier & record::unchanged) != 0;
            if (earlier != last && !is_invisible &&
                !is_plainly_before(earlier, access.record, *area.floor)) {
                on_conflict({access, last = earlier, wrote, area.reads[cell]});
            }
        };
        if (access.writes) {
            meet(area.reads[cell], false);
            meet(area.other_reads[cell], false);
        }
        last = 0; // a read and a write may have the same record
        meet(area.writes[cell], true);
        meet(area.last_strong_write != 0 ? area.strong_writes[cell] : 0, true);
        if (!access.writes) {
            note_read(cells_from(area, 0), cell, access.record);
        }
    }
    if (access.writes) {
        if (access.is_strong()) {
            if (has_quick_way(area)) {
                forget_recent_sites();
            }
            area.last_strong_write = access.record;
        }
        Record* const cells = (access.is_strong() ? area.strong_writes : area.writes) + first;
        if (is_compared(access)) {
            note_store(access.range, cells, end - first,
                       access.record | after_read(area.reads[first], access.record));
            store_.mask = waiting_actions().empty() ? store_.mask : 0;
        } else {
            std::fill_n(cells, end - first, access.record);
        }
    }
    return true;
}

void History::unless_unchanged(const Access& access, std::function<void()> action) {
    if (is_compared(access)) {
        waiting_actions().push_back(std::move(action));
    } else {
        action();
    }
}

void History::settle_slowly() {
    const std::byte* before =
        reinterpret_cast<const std::byte*>(store_.before) + store_.range.start % 8;
    if (std::memcmp(before, store_.range.data(), store_.range.size) != 0) {
        for (const std::function<void()>& action : waiting_actions()) {
            action();
        }
    } else {
        // No reader can tell whether this store came before it or after, unless it repeats one of
        // the thread's own that did change the value.
        const Record self = store_.cells[0];
        const bool repeats_own = store_.replaced >= std::max(barrier_, running_since_) &&
                                 ((store_.replaced ^ self) & record::thread_mask) == 0;
        std::fill_n(store_.cells, store_.cell_count,
                    repeats_own ? store_.replaced : self | record::unchanged);
    }
    waiting_actions().clear();
}

void History::search(const Area& area, Region range, Record since, bool with_reads,
                     const std::function<bool(Record, bool)>& visit) {
    if (area.writes == nullptr) {
        return;
    }
    const auto [first, end] = cells_of(area, range);
    const Record* const arrays[] = {
        area.writes, area.last_strong_write >= since ? area.strong_writes : nullptr,
        with_reads ? area.reads : nullptr, with_reads ? area.other_reads : nullptr};
    for (const Record* array : arrays) {
        const bool wrote = array == area.writes || array == area.strong_writes;
        Record last_epoch = 0;
        for (std::size_t cell = first; array != nullptr && cell != end; ++cell) {
            const Record found = array[cell];
            if (found >= since && (found & record::unchanged) == 0 &&
                std::exchange(last_epoch, found / record::epoch) != found / record::epoch &&
                visit(found, wrote)) {
                return;
            }
        }
    }
}

void History::forget(Area& area, Region range) {
    const auto [first, end] = cells_of(area, range);
    for (Record* array : {area.writes, area.reads, area.other_reads, area.strong_writes}) {
        if (array != nullptr) {
            std::fill(array + first, array + end, 0);
        }
    }
}

} // namespace gpulab::emulator
